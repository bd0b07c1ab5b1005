"""What `serve` and `service` share: their options, and the gateway's public side."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crosslens.settings import DEFAULT_GRPC_PORT, DEFAULT_HTTP_PORT, Settings, parse_networks, parse_roots

if TYPE_CHECKING:
    from crosslens_cli.launcher import Launcher
    from crosslens_gateway.listening import Listening

_PORT = click.IntRange(0, 65535)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _option[Command: Callable[..., None]](flag: str, help: str, **details: Any) -> Callable[[Command], Command]:
    variable = "CROSSLENS" + flag[1:].replace("-", "_").upper()
    return click.option(flag, help=help, envvar=variable, show_envvar=True, show_default=True, **details)


def options[Command: Callable[..., None]](command: Command) -> Command:
    """The command gets them as the fields of `Serving`."""
    for option in reversed(
        [
            _option("--host", "The address. Beyond loopback, keys are needed.", default="127.0.0.1"),
            _option("--port", "For HTTP. 0 takes a free one.", type=_PORT, default=DEFAULT_HTTP_PORT),
            _option("--grpc-port", "For gRPC.", type=_PORT, default=DEFAULT_GRPC_PORT),
            _option("--metrics-port", "For Prometheus. It asks for no key.", type=click.IntRange(1, 65535)),
            _option("--require-keys", "Ask for API keys on loopback too, as behind a reverse proxy.", is_flag=True),
            _option("--tls-cert", "A PEM certificate chain, for both ports.", type=_FILE),
            _option("--tls-key", "Its PEM private key.", type=_FILE),
            click.option(
                "--root", multiple=True, metavar="DIR", help="Let the API read paths under this folder. Repeatable."
            ),
            click.option(
                "--allow-network",
                multiple=True,
                metavar="CIDR",
                help="Let the API fetch from this private network. Repeatable.",
            ),
        ]
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class Serving:
    host: str
    port: int
    grpc_port: int
    metrics_port: int | None
    require_keys: bool
    tls_cert: Path | None
    tls_key: Path | None
    root: tuple[str, ...]
    allow_network: tuple[str, ...]

    def __post_init__(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise click.UsageError("give both --tls-cert and --tls-key, or neither")

    def settings(self) -> Settings:
        settings = Settings.from_environment()
        return replace(
            settings,
            roots=settings.roots + parse_roots(self.root),
            networks=settings.networks + parse_networks(self.allow_network, "--allow-network"),
        )

    def listen(self, launcher: Launcher) -> AbstractContextManager[Listening]:
        from crosslens_gateway.access.tls import Tls
        from crosslens_gateway.listening import listen  # Other commands have no need of an HTTP server.

        tls = Tls(self.tls_cert, self.tls_key) if self.tls_cert and self.tls_key else None
        ports = self.port, self.grpc_port
        return listen(launcher.gateway, self.host, *ports, launcher.obstacle, require_keys=self.require_keys, tls=tls)
