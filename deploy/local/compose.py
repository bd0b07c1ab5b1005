"""Reads the part of the Compose format that docker-compose.yml uses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from signal import Signals
from typing import Any

import yaml

FILE = Path(__file__).parents[2] / "docker-compose.yml"

_VARIABLE = re.compile(r"\$\{(?P<name>\w+):(?P<kind>[-?])(?P<default>[^}]*)\}")
_MOUNT = re.compile(r"(?:(?P<source>.+):)?(?P<target>/[^:]*)(?::ro)?")


@dataclass(frozen=True)
class Service:
    """Its strings still hold their ${VARIABLES}."""

    name: str
    command: list[str]
    environment: dict[str, str | None]
    check: list[str]
    ports: list[int]
    mounts: dict[str, str]
    """The source of each path in the container: a volume's name, a folder, or nothing for a volume of its own."""
    stop_signal: Signals
    stop_seconds: int
    ours: bool
    """Whether it is a part of Crosslens, and not a server that Crosslens uses."""

    @property
    def checked_port(self) -> int:
        return next(port for port in self.ports if str(port) in " ".join(self.check))


def services() -> dict[str, Service]:
    """Those that start when no profile is named."""
    described = yaml.safe_load(FILE.read_text())["services"]
    return {name: _service(name, each) for name, each in described.items() if "profiles" not in each}


def secret_names() -> set[str]:
    return {found["name"] for found in _VARIABLE.finditer(FILE.read_text()) if found["kind"] == "?"}


def interpolate(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name = found["name"]
        return variables[name] if found["kind"] == "?" else variables.get(name) or found["default"]

    return _VARIABLE.sub(value, text)


def _service(name: str, described: dict[str, Any]) -> Service:
    mounts = filter(None, map(_MOUNT.fullmatch, described.get("volumes", [])))
    return Service(
        name,
        command=[*described.get("entrypoint", []), *described.get("command", [])],
        environment=described.get("environment", {}),
        check=described["healthcheck"]["test"][1:],
        ports=described["expose"],
        mounts={mount["target"]: mount["source"] or "" for mount in mounts},
        stop_signal=Signals[described.get("stop_signal", "SIGTERM")],
        stop_seconds=int(described.get("stop_grace_period", "10s").removesuffix("s")),
        ours="build" in described,
    )
