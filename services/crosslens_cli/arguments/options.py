"""The options that several commands share."""

import os
from collections.abc import Callable

import click

from crosslens.settings import DEFAULT_COLLECTION

TEXT_FILE = click.File(encoding="utf-8-sig")


def _split(_context: click.Context, _parameter: click.Parameter, value: str) -> list[str]:
    if not value:
        return []
    from crosslens.methods.steps import normal_name  # It loads the table of stages, which few searches need.

    return [normal_name(name.strip()) for name in value.split(",") if name.strip()]


def _inherit(context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    """`--server` may stand before the command as well as after it."""
    return value or context.find_root().params.get("server")


def _remember(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value:
        context.meta[f"crosslens.{parameter.name}"] = value


_server = click.option(
    "--server",
    metavar="URL",
    envvar="CROSSLENS_SERVER",
    callback=_inherit,
    help="Use a running gateway: its HTTP or HTTPS URL, or its gRPC host:port.",
)
_key = click.option(
    "--key", metavar="SECRET", expose_value=False, callback=_remember, help="For --server. Or set CROSSLENS_KEY."
)
_ca_file = click.option(
    "--ca-file", metavar="PEM", expose_value=False, callback=_remember, help="The authority to trust for --server."
)


def server[Command: Callable[..., None]](command: Command) -> Command:
    """Adds `--server`, which the command gets, and `--key` and `--ca-file`, which `for_server` gives."""
    return _server(_key(_ca_file(command)))


def for_server(name: str) -> str | None:
    """The `key` or the `ca_file`, from before or after the command, or else from the environment."""
    given: str | None = click.get_current_context().meta.get(f"crosslens.{name}")
    return given or os.environ.get(f"CROSSLENS_{name.upper()}")


def on_this_machine() -> None:
    """Refuses a `--server` that stands before a command that works on files."""
    if click.get_current_context().find_root().params.get("server"):
        raise click.UsageError("run this command where the server or the cluster's index is, without --server")


collection = click.option("-c", "--collection", default=DEFAULT_COLLECTION, show_default=True, metavar="NAME")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def signals[Command: Callable[..., None]](help: str) -> Callable[[Command], Command]:
    return click.option("--signals", default="", metavar="A,B", callback=_split, help=help)


def learning_signals[Command: Callable[..., None]](command: Command) -> Command:
    return signals("Go by these signals, in place of words and every dense one.")(command)


def several[Command: Callable[..., None]](
    flag: str, name: str, metavar: str, read: Callable[[str], object], help: str
) -> Callable[[Command], Command]:
    """An option that may be given again and again, each time read by `read`."""
    return click.option(
        flag,
        name,
        multiple=True,
        metavar=metavar,
        help=help,
        callback=lambda _context, _option, given: [*map(read, given)],
    )
