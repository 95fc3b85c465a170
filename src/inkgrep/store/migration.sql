-- From format 1, whose tables have been renamed old_*, to format 2.

INSERT INTO settings SELECT * FROM old_settings WHERE name IN ('model', 'previous');
INSERT INTO documents (location, hash, size, modified, error) SELECT * FROM old_files ORDER BY path;
INSERT INTO contents SELECT * FROM old_documents;
INSERT INTO segments SELECT * FROM old_segments;
INSERT INTO readings SELECT * FROM old_pages;

-- Segments may still hold the ids of deleted readings.
DELETE FROM sqlite_sequence WHERE name IN ('readings', 'notes');
INSERT INTO sqlite_sequence
SELECT iif(name = 'old_pages', 'readings', 'notes'), seq FROM sqlite_sequence WHERE name IN ('old_pages', 'old_notes');

-- Of equal files the first keeps the key, and so the notes.
INSERT INTO pages (key, document, location, hash, number)
SELECT
    substr(iif(row_number() OVER (PARTITION BY hash, number ORDER BY id) = 1, hash, digest(location)), 1, 16)
        || '-' || number,
    id, location, hash, number
FROM documents JOIN (SELECT DISTINCT hash, number FROM readings) USING (hash)
ORDER BY id, number;

-- Notes whose file had left the index get a detached page.
INSERT OR IGNORE INTO pages (key, location, hash, number)
SELECT DISTINCT substr(hash, 1, 16) || '-' || number, x'', hash, number FROM old_notes;

-- Format 1 kept no times. These only preserve the order.
INSERT INTO notes
SELECT
    old.id, substr(digest(old.id, old.hash, old.number, x, y, kind, query, remark), 1, 32), pages.id, old.hash, old.number,
    json_array(json_array(x, y, width, height)), kind, CAST(query AS BLOB), text, '', remark, NULL,
    json_array(strftime('%Y-%m-%dT%H:%M:%S.000000+00:00', old.id, 'unixepoch'))
FROM old_notes AS old JOIN pages ON key = substr(old.hash, 1, 16) || '-' || old.number;

DROP TABLE old_settings;
DROP TABLE old_files;
DROP TABLE old_documents;
DROP TABLE old_segments;
DROP TABLE old_pages;
DROP TABLE old_notes;
