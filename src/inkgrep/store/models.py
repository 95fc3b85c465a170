"""The index's own copies of its models, so that any later inkgrep can search it."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from inkgrep.errors import ModelError
from inkgrep.model import LEARNING_FILES, RUNNING_FILES, SHIPPED, Model
from inkgrep.sources.fingerprints import content_hash
from inkgrep.store.catalogue import Catalogue
from inkgrep.system.saving import write_safely


def keep_model(catalogue: Catalogue, model: Model) -> Model:
    """The index's copy of `model`. The first becomes the current one.

    One that reads as the current one does replaces it in place, so a new calibration costs no reading.
    """
    copy = catalogue.model(model.name)
    if current := catalogue.setting("model"):
        with suppress(ModelError):  # Format 1 named its copies otherwise.
            copy = catalogue.model(current) if catalogue.model(current).name == model.name else copy
    # The shipped weights can always be had again, to adapt. A user's own may not.
    learnt = [name for name in LEARNING_FILES if model.path != SHIPPED and model.has(name)]
    files = {name: model.read(name) for name in (*RUNNING_FILES, *learnt)}
    copy.path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if not copy.has(name) or copy.read(name) != content:
            with write_safely(copy.path / name) as file:
                file.write(content)
    with catalogue.transaction(write=True) as database:
        rows = [(copy.path.name, name, hashlib.sha256(content).hexdigest()) for name, content in files.items()]
        database.executemany("REPLACE INTO model_files VALUES (?, ?, ?)", rows)
        database.execute("INSERT OR IGNORE INTO settings VALUES ('model', ?)", (copy.path.name,))
    return Model(copy.path)


def switch_model(catalogue: Catalogue, name: str, undoably: bool = False) -> None:
    """Search with the model `name` from now on. Others go with their readings, but `undoably` not the last."""
    previous = catalogue.setting("model") if undoably else None
    with catalogue.transaction(write=True) as database:
        database.execute("REPLACE INTO settings VALUES ('model', ?), ('previous', ?)", (name, previous or ""))
        for table in ("readings", "model_files"):
            database.execute(f"DELETE FROM {table} WHERE model NOT IN (?, ?)", (name, previous or name))
    for folder in catalogue.model(name).path.parent.iterdir():
        if folder.name not in (name, previous):
            shutil.rmtree(folder, ignore_errors=True)


def damaged_model_files(catalogue: Catalogue) -> dict[Path, str]:
    """Each with the hash that it should have."""
    rows = catalogue.rows("SELECT model, name, hash FROM model_files")
    wanted = {catalogue.model(model).path / name: digest for model, name, digest in rows}
    return {path: digest for path, digest in wanted.items() if not path.is_file() or content_hash(path) != digest}


def restore_model_files(catalogue: Catalogue) -> None:
    """Those that are the same as the shipped model's."""
    for path, digest in damaged_model_files(catalogue).items():
        if hashlib.sha256(content := Model().read(path.name)).hexdigest() == digest:
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_safely(path) as file:
                file.write(content)
