"""Connections to the ledger, and its format version."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, create_engine, event, inspect, text

from crosslens.errors import FailedPreconditionError

FORMAT_VERSION = 1


class Database:
    def __init__(self, url: str) -> None:
        self._engine = create_engine(url, pool_size=8, max_overflow=-1)
        self._sqlite = self._engine.dialect.name == "sqlite"
        # SQLite takes one writer at a time, and a lock here hands over faster than its own sleeping retries.
        self._writer: AbstractContextManager[object] = threading.Lock() if self._sqlite else nullcontext()
        if self._sqlite:
            event.listen(self._engine, "connect", _set_up_sqlite)
        self._upgrade()

    def read(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        with self._writer, self._engine.begin() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self.read() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            version = int(connection.scalar(text("SELECT version_num FROM alembic_version"))) if versioned else 0
        if version > FORMAT_VERSION:
            raise FailedPreconditionError(
                f"{self._engine.url.database} was written by a newer Crosslens (format {version}; this one reads up "
                f"to {FORMAT_VERSION}). It is untouched: upgrade Crosslens, or set CROSSLENS_HOME to another folder"
            )
        if version < FORMAT_VERSION:
            # Alembic takes a quarter of a second to import, which a ledger that is up to date need not pay.
            from alembic import command, config

            with self.write() as connection:
                alembic = config.Config(attributes={"connection": connection})
                scripts = str(Path(__file__).with_name("migrations"))
                alembic.set_main_option("script_location", scripts.replace("%", "%%"))
                command.upgrade(alembic, "head")


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
