"""crosslens service"""

import logging
import os
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

import click

from crosslens.errors import FailedPreconditionError, UnavailableError
from crosslens.settings import PRIVATE_PORTS, Settings, own_port
from crosslens.telemetry.logs import start_logging
from crosslens.wiring.rpc.addresses import host_and_port
from crosslens_cli.commands.operating import serving
from crosslens_cli.home import Home

logger = logging.getLogger(__name__)

_GRACE_SECONDS, _STOP_SECONDS = 10, 30


@click.command()
@click.argument("name", type=click.Choice(list(PRIVATE_PORTS)))
@serving.options
def service(name: str, **given: Any) -> None:
    """Run one service of a cluster until it is told to stop. docs/operating/cluster.md lists its variables."""
    from crosslens_cli.launcher import Launcher

    start_logging(name)
    os.environ.setdefault("TQDM_DISABLE", "1")  # Libraries' progress bars are not JSON.
    wanted = serving.Serving(**given)
    settings = wanted.settings()
    home = Home(settings.home)  # It holds its lock for as long as it lives.
    _check(name, settings, home)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(logger.info, "stopped")
        launcher = Launcher(settings, name, host_and_port(wanted.host, own_port(settings, name)))
        stack.callback(launcher.stop, _GRACE_SECONDS)
        launcher.observe(f"crosslens-{name}", wanted.host, wanted.metrics_port)
        while True:
            try:
                launcher.open()
                break
            except UnavailableError as error:
                logger.warning("waiting, since %s", error)
                time.sleep(1)
        if name == "gateway":
            stack.enter_context(wanted.listen(launcher))
        stack.callback(_end_in_time)
        launcher.warm()
        launcher.start_working()
        logger.info("ready")
        while True:
            time.sleep(3600)


def _end_in_time() -> None:
    """A frozen backing server would hold the stop up for ever. The ledger has all that matters."""
    timer = threading.Timer(_STOP_SECONDS, os._exit, [1])
    timer.daemon = True
    timer.start()


def _check(name: str, settings: Settings, home: Home) -> None:
    if not settings.clustered:
        raise FailedPreconditionError(
            "a service needs CROSSLENS_BROKER_URL. To run all in one process: crosslens serve"
        )
    if "://" not in settings.blobs_url:
        raise FailedPreconditionError("set CROSSLENS_BLOBS_URL to the s3:// bucket or file:// folder that all share")
    if name == "index" and settings.ledger_url.startswith("sqlite"):
        raise FailedPreconditionError("set CROSSLENS_LEDGER_URL to the cluster's PostgreSQL database")
    if name == "index" and not (settings.qdrant_url or home.try_to_own()):
        raise FailedPreconditionError(f"another process uses {settings.home}; replicas need CROSSLENS_QDRANT_URL")
