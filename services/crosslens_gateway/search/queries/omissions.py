"""Lets a search go on without a service, and records what it then lacks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from crosslens.errors import UnavailableError
from crosslens.v1.search_pb2 import Omission


class Omissions(list[Omission]):
    @contextmanager
    def allow(self, signals: Iterable[str], clause: str = "") -> Iterator[None]:
        """`signals` are those that cannot score without what the block asks for."""
        try:
            yield
        except UnavailableError as error:
            if (omission := Omission(signals=sorted(signals), clause=clause, reason=str(error))) not in self:
                self.append(omission)
