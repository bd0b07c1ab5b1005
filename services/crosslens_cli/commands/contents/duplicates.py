"""crosslens duplicates"""

import click
from click.core import ParameterSource

from crosslens import names
from crosslens.as_json import to_json
from crosslens.fields import from_struct
from crosslens.v1.duplicates_pb2 import DuplicateGroup, ListDismissalsResponse
from crosslens_cli.arguments import options
from crosslens_cli.arguments.query_options import picture_clause
from crosslens_cli.session import open_session
from crosslens_cli.terminal import label, say, show, show_table


@click.group(invoke_without_command=True)
@click.option("--image", metavar="FILE", help="Only find the copies of this picture.")
@click.option("--item", metavar="ID", help="Only find the copies of this item.")
@click.option("--kind", type=click.Choice(["identical", "edited", "similar"]), help="Only list groups of this kind.")
@options.collection
@options.as_json
@options.server
def duplicates(
    image: str | None, item: str | None, kind: str | None, collection: str, as_json: bool, server: str | None
) -> None:
    """List identical files, edited copies and similar shots. Nothing is deleted."""
    context = click.get_current_context()
    if context.invoked_subcommand:
        if any(context.get_parameter_source(name) == ParameterSource.COMMANDLINE for name in context.params):
            raise click.UsageError(f'put the options after "{context.invoked_subcommand}"')
        return
    if sum(each is not None for each in (image, item, kind)) > 1:
        raise click.UsageError("give only one of --image, --item and --kind")
    data = b"" if image is None else picture_clause(image).image
    with open_session(server) as session:
        client = session.client.collection(collection).duplicates
        found = (
            client.of_image(data) if data else client.list(kind=kind or "") if item is None else client.of_item(item)
        )
    for notice in found.notices:
        say(notice)
    if as_json:
        click.echo(to_json(found))
        return
    for group in found.groups:
        _show(group)
    if not found.groups:
        say("No duplicates.")


@duplicates.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID ID...")
@options.collection
@options.as_json
@options.server
def dismiss(ids: tuple[str, ...], collection: str, as_json: bool, server: str | None) -> None:
    """Remember that these items are not duplicates."""
    with open_session(server) as session:
        dismissal = session.client.collection(collection).duplicates.dismiss(ids)
    if as_json:
        click.echo(to_json(dismissal))
    else:
        say(f"Remembered as dismissal {names.own_name(dismissal.name)}, which crosslens duplicates undo takes back.")


@duplicates.command()
@options.collection
@options.as_json
@options.server
def dismissed(collection: str, as_json: bool, server: str | None) -> None:
    """List what you have said are not duplicates."""
    with open_session(server) as session:
        found = list(session.client.collection(collection).duplicates.dismissals())
    if as_json:
        click.echo(to_json(ListDismissalsResponse(dismissals=found)))
    else:
        rows = [(names.own_name(each.name), " ".join(member.id for member in each.members)) for each in found]
        show_table([("number", "items"), *rows])


@duplicates.command()
@click.argument("number", type=click.IntRange(1))
@options.collection
@options.server
def undo(number: int, collection: str, server: str | None) -> None:
    """Take a dismissal back."""
    with open_session(server) as session:
        session.client.collection(collection).duplicates.undo(number)
    say("Undone.")


def _show(group: DuplicateGroup) -> None:
    show(f"{group.kind}: keep the first ({group.keep_reason})" if group.keep_reason else f"{group.kind}:")
    show_table([("", item.id, label(from_struct(item.fields))) for item in group.items])
