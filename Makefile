# Each target makes its own environment in .venv on first use.

PYTHON ?= python3
BIN := .venv/bin
# On Linux, PyPI's torch brings several GB of CUDA. PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu avoids that.
TORCH ?= torch==2.13.0
OPENSEARCH ?= .venv-opensearch

.PHONY: demo test lint benchmark opensearch

demo: .venv/.plain
	$(BIN)/python -m compileall -q src
	$(BIN)/inkgrep demo $(if $(SCANS),"$(SCANS)")

test: .venv/.full
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peer gets an environment of its own, since it needs another build of OpenCV.
benchmark: .venv/.full .venv-peer/.ready
	$(BIN)/python -m benchmarks $(or $(SHARED),../shared) --peer-python .venv-peer/bin/python $(PARTS)

# The export on a real server. Its file is not named test_*, so that `make test` needs no Java.
opensearch: .venv/.full $(OPENSEARCH)/.ready
	INKGREP_OPENSEARCH="$(abspath $(OPENSEARCH))" $(BIN)/pytest --capture no tests/export/live_opensearch.py

.venv/.plain: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.full: .venv/.plain
	$(BIN)/pip install --quiet "$(TORCH)" --editable ".[train,cluster,dev]"
	touch $@

.venv-peer/.ready:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet rapidocr onnxruntime rapidfuzz lxml
	touch $@

$(OPENSEARCH)/.ready:
	micromamba create --quiet --yes --prefix "$(abspath $(OPENSEARCH))" --override-channels --channel conda-forge "opensearch>=3"
	mkdir -p "$(OPENSEARCH)/libexec/opensearch/plugins"
	touch $@
