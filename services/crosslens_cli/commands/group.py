"""The group of all commands."""

from pkgutil import resolve_name

import click

from crosslens_cli.arguments import options

_COMMANDS = {
    "ingest": "contents.ingest:ingest",
    "items": "contents.items:items",
    "collections": "contents.collections:collections",
    "jobs": "contents.jobs:jobs",
    "duplicates": "contents.duplicates:duplicates",
    "search": "searching.search:search",
    "suggest": "searching.terms:suggest",
    "related": "searching.terms:related",
    "signals": "searching.signals:signals",
    "eval": "searching.eval:evaluate",
    "tune": "searching.tune:tune",
    "concepts": "tagging.concepts:concepts",
    "fill": "tagging.taggers:fill",
    "tag": "tagging.taggers:tag",
    "cluster": "tagging.taggers:cluster",
    "taggers": "tagging.taggers:taggers",
    "serve": "operating.serve:serve",
    "service": "operating.service:service",
    "keys": "operating.keys:keys",
    "doctor": "operating.doctor:doctor",
    "check": "operating.maintenance:check",
    "backup": "operating.maintenance:backup",
    "restore": "operating.maintenance:restore",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a name that is misspelt, click suggests from those that are loaded.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(resolve_name(f"{__package__}.{_COMMANDS[name]}"), name)
        return super().get_command(ctx, cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="crosslens")
@options.server
def crosslens(server: str | None) -> None:
    """Search photos, catalogues, text, video and sound by words, by example, or both.

    \b
      crosslens ingest ~/Pictures
      crosslens search "a dog on a beach"
    """
