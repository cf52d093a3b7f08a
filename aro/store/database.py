"""The state file and its format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aro import urls
from aro.errors import FatalError, UsageError
from aro.files import translate_os_errors

FORMAT = 2
_OLDEST_SQLITE = (3, 32)

# A `sitting` is one process's work on a run. `unfollowed` holds the links of pages on which
# a Follow matched nothing.
_SELECTORS = """
CREATE TABLE selectors (
    place TEXT, selector TEXT, sitting INT, tries INT, hits INT NOT NULL, pages INT, hint TEXT NOT NULL,
    is_pager INT NOT NULL, PRIMARY KEY (place, selector, sitting)
);
CREATE TABLE unfollowed (page INT NOT NULL, place TEXT, selector TEXT, key TEXT NOT NULL, kind TEXT NOT NULL);
"""

# `checked_links` are those that a Follow with `check` took; `reported` is a broken one's target.
_TWINS_AND_LINKS = """
CREATE INDEX digests ON pages (digest) WHERE digest NOT NULL;
CREATE TABLE checked_links (page INT, kind TEXT, url TEXT, reported INT, UNIQUE (page, kind, url));
CREATE TABLE anchors (page INT, name TEXT, PRIMARY KEY (page, name)) WITHOUT ROWID;
"""

# A run goes through phases: the entry set up to its first Crawl (0), that crawl (1), the entry set up
# to the next (2), and so on. `past` keeps each record that a later phase replaced or deleted, so that
# a resumed entry set sees the repositories as it first saw them. `changes` holds the committed
# steps of the journal of files. A record's `page` is the one that stored it; if another page replaced
# it or attached to it, that one is `replaced_by`. A page's `request` holds what is sent besides a plain
# GET of its URL: method, body, headers and browser steps. A digest of the method and body then ends its
# `key`, after a "#".
_SCHEMA = f"""
CREATE TABLE run (phase INT NOT NULL, ending TEXT, seconds REAL NOT NULL, sittings INT NOT NULL, info TEXT);
INSERT INTO run VALUES (0, NULL, 0, 0, '{{}}');
CREATE TABLE moments (seconds REAL, handled INT, queued INT, failed INT, records INT);
CREATE TABLE repositories (name TEXT PRIMARY KEY, size INT NOT NULL DEFAULT 0);
CREATE TABLE records (
    position INTEGER PRIMARY KEY, repository TEXT NOT NULL, key BLOB, value BLOB NOT NULL,
    born INT NOT NULL, page INT, stored REAL NOT NULL, replaced_by INT
);
CREATE INDEX records_in_order ON records (repository);
CREATE UNIQUE INDEX records_by_key ON records (repository, key) WHERE key NOT NULL;
CREATE TABLE past (position, repository, key, value, born, page, stored, died);
CREATE TRIGGER added AFTER INSERT ON records BEGIN
    UPDATE repositories SET size = size + 1 WHERE name = new.repository;
END;
CREATE TRIGGER replaced AFTER UPDATE ON records WHEN old.born < new.born BEGIN
    INSERT INTO past VALUES
        (old.position, old.repository, old.key, old.value, old.born, old.page, old.stored, new.born);
END;
CREATE TRIGGER removed AFTER DELETE ON records BEGIN
    UPDATE repositories SET size = size - 1 WHERE name = old.repository;
END;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, kind TEXT NOT NULL, url TEXT, host TEXT NOT NULL,
    depth INT NOT NULL, referrer INT, phase INT NOT NULL, accept TEXT, scope TEXT, carry BLOB,
    fate TEXT NOT NULL, reason TEXT, detail TEXT, status INT, hint TEXT,
    cause TEXT, taken INT, once INT, request BLOB, digest BLOB, UNIQUE (key, kind)
);
CREATE INDEX queue ON pages (host, depth) WHERE fate = 'queued';
CREATE INDEX starts ON pages (phase) WHERE depth = 0;
{_TWINS_AND_LINKS}
CREATE TABLE notes (note TEXT, phase INT, count INT NOT NULL, PRIMARY KEY (note, phase));
{_SELECTORS}
CREATE TABLE cookies (name TEXT PRIMARY KEY, url TEXT NOT NULL, header TEXT NOT NULL);
CREATE TABLE downloads (
    phase INT, url TEXT, place TEXT, result BLOB NOT NULL, PRIMARY KEY (phase, url, place)
);
CREATE TABLE changes (number INTEGER PRIMARY KEY, phase INT NOT NULL, kind TEXT NOT NULL, step BLOB NOT NULL);
CREATE INDEX moves ON changes (phase) WHERE kind = 'move';
"""

_FROM_FORMAT_1 = f"""
ALTER TABLE run ADD info TEXT;
ALTER TABLE records ADD replaced_by INT;
ALTER TABLE pages ADD cause TEXT;
ALTER TABLE pages ADD taken INT;
ALTER TABLE pages ADD once INT;
ALTER TABLE pages ADD request BLOB;
ALTER TABLE pages ADD digest BLOB;
{_TWINS_AND_LINKS}
UPDATE pages SET cause = CASE
    WHEN fate = 'raised' THEN 'lost'
    WHEN status IN (404, 410) OR reason LIKE 'sitemap: HTTP 4%' THEN 'gone'
    WHEN status < 500 AND status NOT IN (200, 408, 429) THEN 'denied'
    ELSE 'lost'
END WHERE fate IN ('failed', 'raised');
UPDATE run SET info = CASE
    WHEN ending IS NOT 'done' THEN '{{}}'
    WHEN EXISTS (SELECT 1 FROM pages WHERE cause = 'lost') THEN '{{"verdict": "incomplete"}}'
    ELSE '{{"verdict": "complete", "exhaustive": true}}'
END;
UPDATE OR REPLACE cookies SET name = ltrim(name, '0123456789');  -- a cookie's identity held its port
ALTER TABLE selectors RENAME TO old_selectors;
{_SELECTORS}
INSERT INTO selectors SELECT place, selector, 0, NULL, matched, NULL, hint, 0 FROM old_selectors;
DROP TABLE old_selectors;
-- Keys held tracking parameters and session ids. Of the rows for one page, those that were read stay.
DELETE FROM pages WHERE fate NOT IN ('handled', 'raised') AND id IN (
    SELECT id FROM (
        SELECT id, row_number() OVER (
            PARTITION BY page_key(key), kind ORDER BY fate NOT IN ('handled', 'raised'), fate != 'queued', id
        ) AS place FROM pages
    ) WHERE place > 1
);
UPDATE OR IGNORE pages SET url = coalesce(url, key), key = page_key(key) WHERE key != page_key(key);
"""


def connect(path: Path | None, *, spills: bool = False) -> sqlite3.Connection:
    """Open a state file, make it, or bring it up to this format. With no path, the state lives in memory.

    If it `spills`, what outgrows the cache goes to a nameless temporary file.
    """
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        message = f"this Python has SQLite {sqlite3.sqlite_version}, and aro needs 3.32 or later"
        raise UsageError(message, "Install a newer Python, or a newer SQLite library.")
    if path and not path.exists():
        with translate_os_errors("write", path):
            path.touch(0o600)
    database = sqlite3.connect(path or ("" if spills else ":memory:"), isolation_level=None)
    try:
        version = format_of(database, path)
        database.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000")
        if version < FORMAT:
            database.create_function("page_key", 1, urls.key)
            steps = _FROM_FORMAT_1 if version else _SCHEMA
            database.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {steps} PRAGMA user_version = {FORMAT}; COMMIT"
            )
    except BaseException:
        database.close()
        raise
    return database


def format_of(database: sqlite3.Connection, path: Path | None) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        message = f"{path} was written by a newer aro (state format {version}; this one reads {FORMAT})"
        raise UsageError(message, "Upgrade aro, or start over with --fresh.")
    return int(version)


@contextmanager
def translate_sqlite_errors(place: Path | str) -> Iterator[None]:
    """Put SQLite's complaints about the disk or the file in plain words."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise UsageError(f"the state in {place} is damaged", "Start over with --fresh.") from None
        hint = "If the disk is full, free some space; then run the same command to resume."
        raise FatalError(f"cannot write to {place}: {error}", hint) from None


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
