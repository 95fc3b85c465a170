-- The catalogue, format 1. docs/index-format.md explains it.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- A path is bytes, because not every file name is text. `hash` is NULL if the file never opened.
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    hash TEXT,
    size INTEGER,
    modified INTEGER,
    error TEXT
) WITHOUT ROWID;
CREATE INDEX files_by_hash ON files (hash);

-- A count of changes to the files, so that a running server sees one that is renamed without being read.
INSERT INTO settings VALUES ('changes', 0);
CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    UPDATE settings SET value = value + 1 WHERE name = 'changes';
END;
CREATE TRIGGER file_dropped AFTER DELETE ON files BEGIN
    UPDATE settings SET value = value + 1 WHERE name = 'changes';
END;

CREATE TABLE documents (hash TEXT PRIMARY KEY, pages INTEGER NOT NULL) WITHOUT ROWID;

-- `live` counts the pages that the table below still places in the segment.
CREATE TABLE segments (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    pages INTEGER NOT NULL,
    live INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    signposted INTEGER NOT NULL
) WITHOUT ROWID;

-- One reading of one page by one model. Ids are never used twice, so an old segment cannot claim a new page.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    model TEXT NOT NULL,
    layout TEXT NOT NULL,
    segment TEXT,
    UNIQUE (hash, number, model)
);
CREATE INDEX pages_by_segment ON pages (segment);

CREATE TRIGGER page_dropped AFTER DELETE ON pages BEGIN
    UPDATE segments SET live = live - 1 WHERE name = OLD.segment;
END;

-- What readers add. It is tied to a page's identity and a box on it, so it outlives any reading.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL,
    number INTEGER NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('confirmed', 'rejected', 'corrected', 'saved')),
    query TEXT NOT NULL,
    text TEXT NOT NULL,
    remark TEXT NOT NULL
);
