"""The whole stack, or a part of it, for `make cluster`, tests and benchmarks."""

import atexit
import json
import os
import secrets
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from crosslens.settings import DEFAULT_GRPC_PORT, DEFAULT_HTTP_PORT
from deploy.local import compose, postgres
from deploy.local.layout import LOOPBACK, Layout, Replica
from deploy.local.processes import ClusterError, Process, find, located

START_SECONDS = 1200
"""The first start downloads the model."""

_QDRANT = ("CROSSLENS_QDRANT_URL", "CROSSLENS_QDRANT_API_KEY")
_NOT_INHERITED = ("CROSSLENS_", "AWS_", "PG", "WEED_")


class Cluster:
    """Entering starts every process and waits until all are healthy. Leaving stops them, and the data stays.

    `environment` fills the compose file's variables, and is laid over the environment of Crosslens's own services.
    `services` picks among the compose file's. Qdrant is never started: the index uses the server at
    CROSSLENS_QDRANT_URL, or else Qdrant Edge. With `replicas={"image": 2}` the processes are `image` and `image-2`,
    and callers balance over both. `cores` pins processes, by name.
    """

    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str] | None = None,
        *,
        services: Collection[str] | None = None,
        replicas: Mapping[str, int] | None = None,
        cores: Mapping[str, int] | None = None,
        port: int = 0,
        grpc_port: int = 0,
    ) -> None:
        self.folder = folder.absolute()
        self._extra, self._cores = dict(environment or {}), dict(cores or {})
        self._services = {name: each for name, each in compose.services().items() if name != "qdrant"}
        if unknown := {*(services or ()), *(replicas or ())} - self._services.keys():
            raise ClusterError(f"cannot run {', '.join(sorted(unknown))}; choose from {', '.join(self._services)}")
        (self.folder / "logs").mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        self._variables = {**os.environ, **_secrets(self.folder / "secrets.json"), **self._extra}
        self._layout = Layout(self.folder, self._variables)
        for name in self._services if services is None else services:
            for _ in range((replicas or {}).get(name, 1)):
                self._layout.add(self._services[name], {DEFAULT_HTTP_PORT: port, DEFAULT_GRPC_PORT: grpc_port})
        self._processes: dict[str, Process] = {}
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        atexit.register(self.close)
        try:
            self._lock()
            self._processes = {name: self._process(each) for name, each in self._layout.replicas.items()}
            self.start(*(name for name in self.names if name != "postgres"), wait=False)
            if "postgres" in self._processes:  # Last, so that the others start while it makes its database.
                self._exits.enter_context(postgres.prepared(self._processes["postgres"]))
                self.start("postgres", wait=False)
            self.wait(*self.names)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def names(self) -> list[str]:
        return list(self._layout.replicas)

    @property
    def url(self) -> str:
        return f"http://{self.address('gateway', DEFAULT_HTTP_PORT)}"

    @property
    def grpc(self) -> str:
        return self.address("gateway", DEFAULT_GRPC_PORT)

    def address(self, name: str, port: int) -> str:
        """Where a port of the compose file is, as host:port."""
        return f"{LOOPBACK}:{self._layout.replicas[name].ports[port]}"

    def environment(self, name: str) -> dict[str, str]:
        """What the compose file gives a process, or would give a service that is left out.

        So with only PostgreSQL running, `environment("index")` has its URL, and no broker's.
        """
        replica = self._layout.replicas.get(name) or self._absent(name)
        environment = self._layout.environment(replica)
        if replica.service.ours:
            environment |= self._extra
        for variable in _QDRANT:
            environment.pop(variable, None)
            if variable in replica.service.environment and self._variables.get(variable):
                environment[variable] = self._variables[variable]
        return environment

    def log(self, name: str) -> str:
        """All that it has written, through every restart."""
        return self._processes[name].log.read_text(errors="replace")

    def pid(self, name: str) -> int | None:
        return self._processes[name].pid

    def start(self, *names: str, wait: bool = True) -> None:
        """Start those that are not running, on the ports that they had."""
        for name in names:
            self._processes[name].start()
        if wait:
            self.wait(*names)

    def wait(self, *names: str, seconds: float = START_SECONDS) -> None:
        """Until each passes the compose file's health check."""
        waiting, deadline = [self._processes[name] for name in names], time.monotonic() + seconds
        while waiting:
            for process in waiting:
                if not process.pid:
                    raise process.failure("has exited")
            if waiting[0].healthy():
                del waiting[0]
            elif time.monotonic() > deadline:
                raise waiting[0].failure(f"is not healthy after {seconds:g} s")
            else:
                time.sleep(0.1)

    def add(self, service: str, core: int | None = None) -> str:
        """Start one more replica, and give its name. It takes tasks, but running services do not know to call it."""
        replica = self._layout.add(self._services[service], {})
        if core is not None:
            self._cores[replica.name] = core
        self._processes[replica.name] = self._process(replica)
        self.start(replica.name)
        return replica.name

    def stop(self, name: str) -> int | None:
        """As `docker stop` would. Gives the exit code."""
        self._processes[name].ask_to_stop()
        return self._processes[name].wait(self._layout.replicas[name].service.stop_seconds)

    def kill(self, name: str) -> None:
        """SIGKILL, for its children too."""
        self._processes[name].kill()

    def close(self) -> None:
        """Services stop before the servers that they write to. An interruption kills whatever is left."""
        try:
            services = {name: self._layout.replicas[name].service for name in self._processes}
            for ours in (True, False):
                group, began = {name: each for name, each in services.items() if each.ours == ours}, time.monotonic()
                for name in group:
                    self._processes[name].ask_to_stop()
                for name, service in group.items():
                    self._processes[name].wait(max(0, began + service.stop_seconds - time.monotonic()))
        finally:
            for process in self._processes.values():
                process.kill()
            self._remove_sockets()
            self._exits.close()
            self._layout.close()
            atexit.unregister(self.close)

    def _lock(self) -> None:
        try:
            self._exits.enter_context(FileLock(self.folder / "lock", timeout=0, thread_local=False))
        except Timeout:
            raise ClusterError(f"a cluster is already running in {self.folder}") from None

    def _absent(self, service: str) -> Replica:
        described = self._services[service]
        return Replica(service, described, {}, self._layout.paths(described, service))

    def _process(self, replica: Replica) -> Process:
        command, check = (
            located([self._layout.translate(word, replica) for word in words])
            for words in (replica.service.command, replica.service.check)
        )
        if replica.name in self._cores:
            command = [find("taskset"), "-c", str(self._cores[replica.name]), *command]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        direct = ",".join(filter(None, [LOOPBACK, os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
        return Process(
            replica.name,
            command,
            check,
            environment=inherited | {"no_proxy": direct, "NO_PROXY": direct} | self.environment(replica.name),
            port=replica.ports[replica.service.checked_port],
            folder=self.folder,
            log=self.folder / "logs" / f"{replica.name}.log",
            stop_signal=replica.service.stop_signal,
        )

    def _remove_sockets(self) -> None:
        """SeaweedFS leaves one for most of its ports, in a folder that cannot be changed."""
        if "s3" in self._processes:
            for port in self._layout.replicas["s3"].ports.values():
                for path in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    if path.owner() == self.folder.owner():
                        path.unlink()


def _secrets(file: Path) -> dict[str, str]:
    """Made once, since PostgreSQL keeps its first password with its data."""
    kept: dict[str, str] = json.loads(file.read_text()) if file.exists() else {}
    if missing := compose.secret_names() - kept.keys():
        kept |= {name: secrets.token_hex(24) for name in sorted(missing)}
        file.touch(0o600)
        file.write_text(json.dumps(kept, indent=2))
    return kept
