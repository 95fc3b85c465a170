"""Creating the catalogue's tables, and migrating those of format 1. The caller holds a transaction."""

import hashlib
import json
import os
import sqlite3
import uuid
from contextlib import suppress
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.model import CONFIG, LEARNING_FILES, RUNNING_FILES
from inkgrep.sources.fingerprints import content_hash
from inkgrep.sources.locations import Locator
from inkgrep.store.collections import infer_collections

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"inkg")
KEY_DIGITS = 16


def format_of(database: sqlite3.Connection, folder: Path) -> int:
    """0 while the catalogue is still empty."""
    owner, version, changes = database.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version"
    ).fetchone()
    if changes and owner != APPLICATION_ID:
        raise StoreError(f"{folder} is not an inkgrep index")
    if version > FORMAT:
        raise StoreError(f"{folder} has format {version}, from a later inkgrep: upgrade to open it")
    return int(version)


def create_tables(database: sqlite3.Connection) -> None:
    _run_script(database, "schema.sql")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")


def random_key(number: int) -> str:
    """For a page whose usual key, its content hash and number, belongs to an equal page."""
    return f"{uuid.uuid4().hex[:KEY_DIGITS]}-{number}"


def migrate(database: sqlite3.Connection, folder: Path) -> None:
    """Only the catalogue changes: segments and models are the same in both formats."""
    for kind, name in database.execute(
        "SELECT type, name FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type = 'table'"
    ).fetchall():
        database.execute(f"ALTER TABLE {name} RENAME TO old_{name}" if kind == "table" else f"DROP {kind} {name}")
    create_tables(database)
    # Keys and ids are derived, so that every migrated copy of one catalogue has the same.
    database.create_function("digest", -1, lambda *parts: hashlib.sha256(ascii(parts).encode()).hexdigest())
    _run_script(database, "migration.sql")
    infer_collections(database, Locator(folder))
    for (model,) in database.execute(
        "SELECT value FROM settings WHERE name IN ('model', 'previous') AND value != ''"
    ).fetchall():
        rows = [(model, name, digest) for name, digest in _format_1_hashes(folder / "models" / model).items()]
        database.executemany("INSERT OR REPLACE INTO model_files VALUES (?, ?, ?)", rows)


def _format_1_hashes(model: Path) -> dict[str, str]:
    """Format 1 named a model by a hash of its running files. If they no longer give it, they count as damaged."""
    with suppress(OSError, ValueError):
        networks = b"".join((model / name).read_bytes() for name in RUNNING_FILES if name != CONFIG)
        config = json.dumps(json.loads((model / CONFIG).read_bytes())).encode()
        if hashlib.sha256(config + networks).hexdigest().startswith(model.name):
            names = (name for name in (*RUNNING_FILES, *LEARNING_FILES) if os.path.lexists(model / name))
            return {name: content_hash(model / name) for name in names}
    return dict.fromkeys(RUNNING_FILES, "")


def _run_script(database: sqlite3.Connection, name: str) -> None:
    """Statement by statement, since `executescript` would commit the transaction."""
    statement = ""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            database.execute(statement)
            statement = ""
