"""The options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

from crosslens.settings import DEFAULT_COLLECTION

Command = TypeVar("Command", bound=Callable[..., None])


def _split(_context: click.Context, _parameter: click.Parameter, value: str) -> list[str]:
    return [name.strip().lower() for name in value.split(",") if name.strip()]


def _inherit(context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    """`--server` may stand before the command as well as after it."""
    return value or context.find_root().params.get("server")


server = click.option(
    "--server",
    metavar="URL",
    envvar="CROSSLENS_SERVER",
    callback=_inherit,
    help="Use a running gateway: its HTTP URL, or its gRPC host:port.",
)
collection = click.option("-c", "--collection", default=DEFAULT_COLLECTION, show_default=True, metavar="NAME")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def signals(help: str) -> Callable[[Command], Command]:
    return click.option("--signals", default="", metavar="A,B", callback=_split, help=help)
