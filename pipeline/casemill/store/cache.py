"""Results kept between builds, under a key made from everything that decides them."""

import hmac
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa

from casemill.store.errors import CasemillError
from casemill.store.files import replacing
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace

_CODEC = pa.Codec("zstd", compression_level=1)
_WRITES_IN_A_COMMIT = 1000
_SET_UP = """
    PRAGMA page_size = 16384; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, size INTEGER, value BLOB);
    CREATE TEMP TABLE used (key BLOB PRIMARY KEY) WITHOUT ROWID;
"""


class Cache:
    def __init__(self, connection: sqlite3.Connection, secret: bytes) -> None:
        self._connection = connection
        self._secret = secret
        self._writes = 0

    def key(self, content: bytes) -> bytes:
        """Keyed by a secret that is not in the database, so that a copy of that confirms no guess at the content."""
        return hmac.digest(self._secret, content, "sha256")

    def get(self, key: bytes) -> bytes | None:
        """Also marks the key as one to keep."""
        self._connection.execute("INSERT OR IGNORE INTO used VALUES (?)", (key,))
        entry = self._connection.execute("SELECT value, size FROM entries WHERE key = ?", (key,)).fetchone()
        return entry and _CODEC.decompress(*entry, asbytes=True)

    def put(self, key: bytes, value: bytes) -> None:
        entry = (key, len(value), _CODEC.compress(value, asbytes=True))
        self._connection.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", entry)
        self._writes += 1
        if self._writes % _WRITES_IN_A_COMMIT == 0:
            self._connection.commit()


@contextmanager
def open_cache(workspace: Workspace, name: str, settings: str) -> Iterator[Cache]:
    """Entries hold for these settings and this version. A block that ends well drops those it did not ask for."""
    path = workspace.cache / f"{name}.sqlite"
    secret = hmac.digest(_secret(workspace), f"{VERSION} {settings}".encode(), "sha256")
    try:
        with closing(_connect(path)) as connection:
            yield Cache(connection, secret)
            connection.execute("DELETE FROM entries WHERE key IN (SELECT key FROM entries EXCEPT SELECT key FROM used)")
            connection.commit()
    except sqlite3.Error as error:
        path.unlink(missing_ok=True)
        raise CasemillError(
            f"{workspace.relative(path)} could not be used ({error}), and is now deleted. Run the command again."
        ) from None


@contextmanager
def passing_results(source: Workspace, target: Workspace) -> Iterator[None]:
    """What a build of `source` caches within the block then replaces the same caches of `target`."""
    _secret(source, _secret(target))
    yield
    for path in source.cache.iterdir():
        # SQLite would apply a killed build's journal to the new file.
        (target.cache / f"{path.name}-journal").unlink(missing_ok=True)
        path.replace(target.cache / path.name)


def _secret(workspace: Workspace, wanted: bytes | None = None) -> bytes:
    path = workspace.cache / "secret"
    if not path.exists():
        with replacing(path) as partial:
            partial.touch(mode=0o600)
            partial.write_bytes(wanted or secrets.token_bytes(32))
    return path.read_bytes()


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    try:
        connection.executescript(_SET_UP)
    except sqlite3.DatabaseError:
        connection.close()
        path.unlink()
        connection = sqlite3.connect(path)
        connection.executescript(_SET_UP)
    return connection
