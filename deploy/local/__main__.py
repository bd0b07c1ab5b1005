"""`make cluster`."""

import shlex
import signal
import time
from contextlib import suppress
from pathlib import Path

import click

from crosslens.settings import DEFAULT_GRPC_PORT, DEFAULT_HTTP_PORT
from deploy.local import Cluster, ClusterError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--port", default=DEFAULT_HTTP_PORT, help="The gateway's HTTP port; 0 picks a free one.")
@click.option("--grpc-port", default=DEFAULT_GRPC_PORT, help="Its gRPC port.")
def main(folder: Path, port: int, grpc_port: int) -> None:
    """Run docker-compose.yml as plain processes on 127.0.0.1, with data, secrets and logs in FOLDER."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        cluster = Cluster(folder, port=port, grpc_port=grpc_port)
        click.echo(f"Starting {', '.join(cluster.names)}. Logs are in {cluster.folder / 'logs'}")
        with suppress(KeyboardInterrupt), cluster:
            click.echo(f"Serving {cluster.url}, and gRPC on {cluster.grpc}")
            click.echo(f"For the owner's commands: . {shlex.quote(str(_write_exports(cluster)))}")
            click.echo("Ctrl-C stops everything.")
            _watch(cluster)
    except ClusterError as error:
        raise click.ClickException(str(error)) from None


def _write_exports(cluster: Cluster) -> Path:
    """The index's environment, since some commands run only where it does, and the gateway's bulk queue."""
    file = cluster.folder / "environment.sh"
    file.touch(0o600)
    variables = cluster.environment("gateway") | cluster.environment("index")
    file.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()))
    return file


def _watch(cluster: Cluster) -> None:
    """As the compose file's restart policy does."""
    while True:
        time.sleep(2)
        for name in cluster.names:
            if not cluster.pid(name):
                click.echo(f"{name} has exited, and is started again.", err=True)
                cluster.start(name, wait=False)


if __name__ == "__main__":
    main()
