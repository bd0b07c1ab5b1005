"""Shares a home between commands. The first to lock it is the host, and serves the rest until the last has left."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from crosslens.errors import FailedPreconditionError


@dataclass(frozen=True)
class Host:
    """How guests reach the host."""

    address: str
    credential: str
    public_url: str = ""


class Home:
    """All locks are the system's, so they go with a process that is killed."""

    def __init__(self, folder: Path) -> None:
        self._run = folder / "run"
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self._run.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise FailedPreconditionError(
                f"the home {folder} cannot be used: {error.strerror}. Set CROSSLENS_HOME to a folder you can write to"
            ) from None
        self._owner = FileLock(self._run / "owner.lock")
        self.door = FileLock(self._run / "door.lock")
        """Held while a command arrives, and while the host starts or stops."""

    def try_to_own(self) -> bool:
        return _try(self._owner)

    def announce(self, host: Host) -> None:
        with self.door:
            (self._run / "host.json").write_text(json.dumps(asdict(host)))

    def host(self) -> Host:
        with self.door:
            return Host(**json.loads((self._run / "host.json").read_text()))

    def release(self) -> None:
        (self._run / "host.json").unlink(missing_ok=True)
        self._owner.release()

    @contextmanager
    def visit(self) -> Iterator[None]:
        path = self._run / f"guest-{uuid.uuid4().hex}.lock"
        with FileLock(path):
            yield
        with suppress(OSError):
            path.unlink()

    def has_guests(self) -> bool:
        for path in self._run.glob("guest-*.lock"):
            if not _try(lock := FileLock(path)):
                return True
            lock.release()
            path.unlink(missing_ok=True)
        return False


def _try(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
