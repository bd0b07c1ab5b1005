"""Connections to the ledger, and its format version."""

import logging
import random
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, create_engine, event, exc, inspect, text
from sqlalchemy.engine import ExceptionContext

from crosslens.errors import FailedPreconditionError, ResourceExhaustedError, UnavailableError

logger = logging.getLogger(__name__)


FORMAT_VERSION = 1
_LOCK = 0x63726F73
_DEADLOCK, _DUPLICATE = "40P01", "23505"
_ATTEMPTS = 8
_POSTGRESQL = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 2, "tcp_user_timeout": 15_000}


class _ConflictError(UnavailableError):
    """Another transaction got in the way."""


class Database:
    def __init__(self, url: str) -> None:
        self._sqlite = url.startswith("sqlite")
        # SQLite takes one writer at a time, and a lock here hands over faster than its own sleeping retries.
        self._writer: AbstractContextManager[object] = threading.Lock() if self._sqlite else nullcontext()
        if self._sqlite:
            self._engine = self._reader = create_engine(url, pool_size=8, max_overflow=-1)
            event.listen(self._engine, "connect", _set_up_sqlite)
            event.listen(self._engine, "handle_error", self._name_sqlite_error)
        else:
            # Writers that wait for a lock must not take the connections that searches need.
            self._engine = create_engine(url, pool_size=8, max_overflow=4, connect_args=_POSTGRESQL)
            self._reader = create_engine(
                url, pool_size=12, max_overflow=0, connect_args=_POSTGRESQL, isolation_level="AUTOCOMMIT"
            )
            for engine in (self._engine, self._reader):
                event.listen(engine, "handle_error", _name_postgresql_error)
        try:
            self._upgrade()
        except exc.DatabaseError as error:
            way_out = "If it is damaged, set CROSSLENS_HOME to a new folder, and restore a backup or ingest again"
            raise FailedPreconditionError(
                f"{self._engine.url.database} cannot be opened: {error.orig}" + f". {way_out}" * self._sqlite
            ) from None

    def read(self) -> Connection:
        with _unless_crowded():
            return self._reader.connect()

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction beside which no other writes, and that is on disk when the block ends."""
        return self._transaction("pg_advisory_xact_lock")

    def write_rows[Result](self, work: Callable[[Connection], Result]) -> Result:
        """A transaction that locks the rows it changes, so that on PostgreSQL many such run at once.

        It is run again if another gets in its way. Collections' settings do not change under it.
        """
        for attempt in range(_ATTEMPTS):
            try:
                with self._transaction("pg_advisory_xact_lock_shared") as connection:
                    return work(connection)
            except _ConflictError:
                time.sleep(random.random() * 0.02 * attempt)
        with self.write() as connection:
            return work(connection)

    def faults(self) -> list[str]:
        """Damage to the ledger's own file. PostgreSQL looks after its files itself."""
        if not self._sqlite:
            return []
        try:
            with self.read() as connection:
                return [
                    line for line in connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars() if line != "ok"
                ]
        except exc.DatabaseError as error:
            return [str(error.orig)]

    def close(self) -> None:
        self._engine.dispose()
        self._reader.dispose()

    @contextmanager
    def _transaction(self, lock: str) -> Iterator[Connection]:
        with self._writer, _unless_crowded(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._sqlite else f"SELECT {lock}({_LOCK})")
            yield connection

    def _name_sqlite_error(self, failure: ExceptionContext) -> None:
        if getattr(failure.original_exception, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise ResourceExhaustedError(f"the disk of {self._engine.url.database} is full; make room")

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
    # A row with a supplied vector would take most of a page of the default size, and each page costs two system calls.
    for pragma in ("page_size=16384", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _name_postgresql_error(failure: ExceptionContext) -> None:
    state = getattr(failure.original_exception, "sqlstate", None) or ""
    if state in (_DEADLOCK, _DUPLICATE):
        raise _ConflictError("the write met another; send it again")
    # The classes of a lost connection, a lack of resources and an operator's intervention, and a standby's refusal.
    if failure.is_disconnect or failure.connection is None or state.startswith(("08", "53", "57", "25006")):
        logger.warning("PostgreSQL: %s", failure.original_exception)
        raise UnavailableError("the ledger is not answering")


@contextmanager
def _unless_crowded() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError:
        raise UnavailableError("the ledger is busy") from None
