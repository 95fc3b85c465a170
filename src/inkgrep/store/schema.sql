-- The catalogue, format 2. docs/index-format.md explains it.

-- `model` and `previous` name models. The others let a searcher tell cheaply what has changed.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('page_changes', 0), ('note_changes', 0), ('has_garbage', 1);

-- What a page is.

-- What was given to `inkgrep index`, under a name that never changes.
-- It is not complete while a run is reading new documents of it, nor after one that was cut short.
CREATE TABLE collections (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    location BLOB NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    is_complete INTEGER NOT NULL DEFAULT 1
);

-- A location is bytes, because not every file name is text. `hash` is NULL if the file never opened.
-- `source` is the location of the manifest or METS file that lists it, at `position`. `details` is that source's JSON.
-- `name` is its path within its collection, as readers see it.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    location BLOB NOT NULL UNIQUE,
    hash TEXT,
    size INTEGER,
    modified INTEGER,
    changed INTEGER,
    error TEXT,
    source BLOB,
    position INTEGER,
    details TEXT,
    collection INTEGER REFERENCES collections,
    name TEXT
);
CREATE INDEX documents_by_hash ON documents (hash);
CREATE INDEX documents_by_collection ON documents (collection);

-- A page keeps its id and key for life. It is detached while `document` is NULL, and the other columns
-- then say where and what it last was.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    document INTEGER REFERENCES documents,
    location BLOB NOT NULL,
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    UNIQUE (document, number)
);
CREATE INDEX pages_by_version ON pages (hash, number);

-- What archives say of it.

CREATE TABLE field_values (id INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (name, value));

-- `origin` is 0 for a manifest or a METS file, and 1 for a user's spreadsheet, which hides the other's value.
CREATE TABLE page_fields (
    page INTEGER NOT NULL REFERENCES pages,
    origin INTEGER NOT NULL,
    value INTEGER NOT NULL REFERENCES field_values,
    PRIMARY KEY (page, origin, value)
) WITHOUT ROWID;
CREATE INDEX page_fields_by_value ON page_fields (value);

-- The rows of users' spreadsheets, kept for the pages that are added below their locations later.
CREATE TABLE sheet_rows (id INTEGER PRIMARY KEY, sheet BLOB NOT NULL, location BLOB NOT NULL, fields TEXT NOT NULL);

-- How it was read. Equal files share all of this.

CREATE TABLE contents (hash TEXT PRIMARY KEY, pages INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE model_files (model TEXT, name TEXT, hash TEXT NOT NULL, PRIMARY KEY (model, name)) WITHOUT ROWID;

-- `live` counts the readings that the table below still places in the segment.
CREATE TABLE segments (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    pages INTEGER NOT NULL,
    live INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    inverted INTEGER NOT NULL
) WITHOUT ROWID;

-- Ids are never used twice, so an old segment cannot claim a new page. `segment` is NULL if it was damaged.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    model TEXT NOT NULL,
    layout TEXT NOT NULL,
    segment TEXT,
    UNIQUE (hash, number, model)
);
CREATE INDEX readings_by_segment ON readings (segment);

CREATE TRIGGER reading_deleted AFTER DELETE ON readings BEGIN
    UPDATE segments SET live = live - 1 WHERE name = OLD.segment;
END;
CREATE TRIGGER reading_moved AFTER UPDATE OF segment ON readings BEGIN
    UPDATE segments SET live = live - 1 WHERE name = OLD.segment;
END;

-- What readers add.

-- `boxes` are in pixels of the version (`hash`, `number`). A note is detached unless that is its page's version.
-- `query` is bytes, since it may name a file. `history` lists when the note was written and edited.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    page INTEGER NOT NULL REFERENCES pages,
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    boxes TEXT NOT NULL,
    kind TEXT NOT NULL,
    query BLOB NOT NULL,
    text TEXT NOT NULL,
    context TEXT NOT NULL,
    remark TEXT NOT NULL,
    score REAL,
    history TEXT NOT NULL
);
CREATE INDEX notes_by_page ON notes (page);

-- The words of a version that has notes, by which it is recognised once its reading is gone.
CREATE TABLE landmarks (hash TEXT, number INTEGER, words TEXT NOT NULL, PRIMARY KEY (hash, number));
