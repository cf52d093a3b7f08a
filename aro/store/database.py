"""The state file and its format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aro.diagnostics import UsageError
from aro.files import Halt, explained

FORMAT = 1

# A run goes through phases: the entry set up to its first Crawl (0), that crawl (1), the entry set up
# to the next (2), and so on. `past` keeps each record that a later phase replaced or deleted, so that
# a resumed entry set sees the repositories as it first saw them. `changes` holds the committed
# steps of the journal of files.
_SCHEMA = f"""
BEGIN;
CREATE TABLE run (phase INT NOT NULL, ending TEXT, seconds REAL NOT NULL, sittings INT NOT NULL);
INSERT INTO run VALUES (0, NULL, 0, 0);
CREATE TABLE moments (seconds REAL, handled INT, queued INT, failed INT, records INT);

CREATE TABLE repositories (name TEXT PRIMARY KEY, size INT NOT NULL DEFAULT 0);
CREATE TABLE records (
    position INTEGER PRIMARY KEY, repository TEXT NOT NULL, key BLOB, value BLOB NOT NULL,
    born INT NOT NULL, page INT, stored REAL NOT NULL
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
    fate TEXT NOT NULL, reason TEXT, detail TEXT, status INT, hint TEXT, UNIQUE (key, kind)
);
CREATE INDEX queue ON pages (host, depth) WHERE fate = 'queued';
CREATE INDEX starts ON pages (phase) WHERE depth = 0;

CREATE TABLE notes (note TEXT, phase INT, count INT NOT NULL, PRIMARY KEY (note, phase));
CREATE TABLE selectors (
    place TEXT, selector TEXT, matched INT NOT NULL, hint TEXT NOT NULL, PRIMARY KEY (place, selector)
);
CREATE TABLE cookies (name TEXT PRIMARY KEY, url TEXT NOT NULL, header TEXT NOT NULL);
CREATE TABLE downloads (
    phase INT, url TEXT, place TEXT, result BLOB NOT NULL, PRIMARY KEY (phase, url, place)
);
CREATE TABLE changes (number INTEGER PRIMARY KEY, phase INT NOT NULL, kind TEXT NOT NULL, step BLOB NOT NULL);
CREATE INDEX moves ON changes (phase) WHERE kind = 'move';
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def connect(path: Path | None) -> sqlite3.Connection:
    """Open a state file, or make it. With no path, the state lives in memory."""
    if path and not path.exists():
        with explained("write", path):
            path.touch(0o600)
    database = sqlite3.connect(path or ":memory:", isolation_level=None)
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            message = f"{path} was written by a newer aro (state format {version}; this one reads {FORMAT})"
            raise UsageError(message, "Upgrade aro, or start anew with --fresh.")
        database.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000")
        if not version:
            database.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)
    except BaseException:
        database.close()
        raise
    return database


@contextmanager
def guarded(place: Path | str) -> Iterator[None]:
    """Put SQLite's complaints about the disk or the file in plain words."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise UsageError(f"the state in {place} is damaged", "Start anew with --fresh.") from None
        hint = "If the disk is full, free some space; then run the same command to carry on."
        raise Halt(f"cannot write to {place}: {error}", hint) from None
