"""Connections to the ledger, and its format version."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, OperationalError

from crosslens.errors import FailedPreconditionError, ResourceExhaustedError

FORMAT_VERSION = 1


class Database:
    def __init__(self, url: str) -> None:
        self._engine = create_engine(url, pool_size=8, max_overflow=-1)
        self._sqlite = self._engine.dialect.name == "sqlite"
        # SQLite takes one writer at a time, and a lock here hands over faster than its own sleeping retries.
        self._writer: AbstractContextManager[object] = threading.Lock() if self._sqlite else nullcontext()
        if self._sqlite:
            event.listen(self._engine, "connect", _set_up_sqlite)
        try:
            self._upgrade()
        except DatabaseError as error:
            raise FailedPreconditionError(
                f"{self._engine.url.database} cannot be opened: {error.orig}. If it is damaged, "
                "set CROSSLENS_HOME to a new folder, and restore a backup or ingest again"
            ) from None

    def read(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        try:
            with self._writer, self._engine.begin() as connection:
                if self._sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise ResourceExhaustedError(f"the disk of {self._engine.url.database} is full; make room") from None
            raise

    def faults(self) -> list[str]:
        """Damage to the ledger's own file. PostgreSQL looks after its files itself."""
        if not self._sqlite:
            return []
        try:
            with self.read() as connection:
                return [
                    line for line in connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars() if line != "ok"
                ]
        except DatabaseError as error:
            return [str(error.orig)]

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
