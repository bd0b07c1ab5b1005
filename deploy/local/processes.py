"""Starts, checks and ends the process that stands for a container."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from signal import SIGKILL, Signals
from typing import Any

import psutil

from deploy.local.compose import FILE
from deploy.local.layout import LOOPBACK

_PACKAGES = {
    "crosslens": "the project, with `uv sync --extra cluster`",
    "initdb": "PostgreSQL (Debian: postgresql)",
    "pg_isready": "PostgreSQL (Debian: postgresql)",
    "postgres": "PostgreSQL (Debian: postgresql)",
    "redis-cli": "Redis (Debian: redis-server)",
    "redis-server": "Redis (Debian: redis-server)",
    "taskset": "util-linux",
    "weed": "SeaweedFS, with `micromamba create -y -p .tools/conda -c conda-forge seaweedfs=4.18`",
}


class ClusterError(Exception):
    """A program is missing, or a process did not come up."""


def find(program: str) -> str:
    # Debian keeps PostgreSQL's programs off the PATH, in a folder for each version.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    folders = [Path(sys.executable).parent, *debian, *os.get_exec_path(), FILE.parent / ".tools/conda/bin"]
    if found := shutil.which(program, path=os.pathsep.join(map(str, folders))):
        return found
    raise ClusterError(f"{program} is not on the PATH. Install {_PACKAGES.get(program, 'it')}.")


def located(command: Sequence[str]) -> list[str]:
    return [find(command[0]), *command[1:]]


@dataclass
class Process:
    name: str
    command: list[str]
    check: list[str]
    environment: dict[str, str] = field(repr=False)
    port: int
    folder: Path
    log: Path
    stop_signal: Signals
    user: dict[str, Any] = field(default_factory=dict)
    """Arguments to Popen that make it another user's."""
    _popen: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        return self._popen.pid if self._popen and self._popen.poll() is None else None

    def start(self) -> None:
        if self.pid:
            return
        self.kill()
        with self.log.open("ab") as log:
            # In a session of its own, Ctrl-C does not reach it, and the cluster can stop things in order.
            self._popen = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.user,
            )

    def healthy(self) -> bool:
        with socket.socket() as probe:  # Much cheaper than the check, which is a process.
            if probe.connect_ex((LOOPBACK, self.port)):
                return False
        try:
            return not subprocess.run(self.check, env=self.environment, capture_output=True, timeout=5).returncode
        except subprocess.TimeoutExpired:
            return False

    def failure(self, what: str) -> ClusterError:
        ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-20:])
        return ClusterError(f"{self.name} {what}. {self.log} ends:\n{ending}")

    def ask_to_stop(self) -> None:
        if self._popen:
            self._popen.send_signal(self.stop_signal)

    def wait(self, seconds: float) -> int | None:
        """Give it time to exit, and then kill what is left. The exit code is negative after a signal."""
        if self._popen:
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(seconds)
        return self.kill()

    def kill(self) -> int | None:
        if not self._popen:
            return None
        # PostgreSQL's children leave its process group, and a dead process's children leave its tree.
        family = []
        if self.pid:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(self._popen.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, SIGKILL)
        for child in family:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        for child in family:
            with suppress(psutil.NoSuchProcess):
                while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
        popen, self._popen = self._popen, None
        return popen.wait()
