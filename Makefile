# Each target makes its own environment in .venv on first use.

PYTHON ?= python3
BIN := .venv/bin
# On Linux, PyPI's torch brings several GB of CUDA. PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu avoids that.
TORCH ?= torch==2.13.0

.PHONY: demo test lint benchmark

demo: .venv/.plain
	$(BIN)/inkgrep demo $(if $(SCANS),"$(SCANS)")

test: .venv/.full
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peer gets an environment of its own, since it needs another build of OpenCV.
benchmark: .venv/.full .venv-peer/.ready
	$(BIN)/python -m benchmarks $(or $(SHARED),../shared) --peer-python .venv-peer/bin/python $(PARTS)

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
