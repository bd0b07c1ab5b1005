"""The `crosslens` command."""

import logging
import os
import signal
import sys

# gRPC reads these when it is imported. Its log is noise to users, and its fork handlers hinder starting a child.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import click

from crosslens.errors import CrosslensError
from crosslens_cli import options
from crosslens_cli.commands.collections import collections
from crosslens_cli.commands.ingest import ingest
from crosslens_cli.commands.items import items
from crosslens_cli.commands.jobs import jobs
from crosslens_cli.commands.search import search
from crosslens_cli.commands.serve import serve
from crosslens_cli.terminal import say


@click.group(
    commands=[ingest, search, serve, collections, items, jobs], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="crosslens")
@options.server
def crosslens(server: str | None) -> None:
    """Search photos and product catalogues by words, by example, or both.

    \b
      crosslens ingest ~/Pictures
      crosslens search "a dog on a beach"
    """


def main() -> None:
    logging.basicConfig(
        level=os.environ.get("CROSSLENS_LOG", "warning").upper(), format="%(levelname)s %(name)s: %(message)s"
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        crosslens()
    except CrosslensError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except UnicodeEncodeError as error:
        say(f"Error: {error.object!a} is not valid UTF-8")
        sys.exit(2)
