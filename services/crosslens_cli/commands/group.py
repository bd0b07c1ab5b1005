"""The group of all commands."""

import click

from crosslens_cli import options
from crosslens_cli.commands.collections import collections
from crosslens_cli.commands.concepts import concepts
from crosslens_cli.commands.doctor import doctor
from crosslens_cli.commands.duplicates import duplicates
from crosslens_cli.commands.eval import evaluate
from crosslens_cli.commands.ingest import ingest
from crosslens_cli.commands.items import items
from crosslens_cli.commands.jobs import jobs
from crosslens_cli.commands.keys import keys
from crosslens_cli.commands.maintenance import backup, check, restore
from crosslens_cli.commands.search import related, search, suggest
from crosslens_cli.commands.serve import serve
from crosslens_cli.commands.service import service
from crosslens_cli.commands.signals import signals
from crosslens_cli.commands.taggers import cluster, fill, tag, taggers
from crosslens_cli.commands.tune import tune


@click.group(
    commands=[
        ingest,
        search,
        suggest,
        related,
        serve,
        service,
        evaluate,
        tune,
        signals,
        concepts,
        fill,
        tag,
        cluster,
        taggers,
        duplicates,
        collections,
        items,
        jobs,
        keys,
        doctor,
        check,
        backup,
        restore,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="crosslens")
@options.server
def crosslens(server: str | None) -> None:
    """Search photos and product catalogues by words, by example, or both.

    \b
      crosslens ingest ~/Pictures
      crosslens search "a dog on a beach"
    """
