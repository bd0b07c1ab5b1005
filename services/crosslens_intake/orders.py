"""Checks what a job is asked to do, before it starts."""

from pathlib import Path

from crosslens import names
from crosslens.errors import InvalidArgumentError, PermissionDeniedError
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.locations import under_roots
from crosslens.settings import Settings
from crosslens.signals import check_signals
from crosslens.v1.collections_pb2 import Source
from crosslens_intake.sources.catalogue.reader import check_catalogue
from crosslens_intake.sources.folder.exclusions import Exclusions
from crosslens_intake.sources.kinds import is_catalogue, resolve_source


def check_order(settings: Settings, order: IngestOrder) -> None:
    """Also gives each path its one spelling."""
    request = order.request
    names.parse_collection(request.collection, "collection")
    check_signals(request.signals)
    Exclusions([Source(exclude=request.exclude)])
    if not request.sources:
        raise InvalidArgumentError("sources", "name at least one folder or catalogue")
    paths = []
    for number, source in enumerate(request.sources):
        check_path(settings, source, f"sources[{number}]", confined=order.confined)
        paths.append(resolve_source(source, f"sources[{number}]"))
    for path in paths:
        if request.columns and is_catalogue(path, request.columns):
            check_catalogue(path, request.columns)
    request.sources[:] = dict.fromkeys(map(str, paths))
    if request.moved_from:
        check_path(settings, request.moved_from, "moved_from", confined=False)
        # The old place may have been given a link to the new, so its last part is not resolved.
        old = Path(request.moved_from)
        request.moved_from = str(old.parent.resolve() / old.name)
        if len(paths) > 1 or paths[0].is_relative_to(request.moved_from):
            raise InvalidArgumentError("moved_from", "name one source, which is not in the place that it moved from")


def check_path(settings: Settings, path: str, field: str, *, confined: bool) -> None:
    if "\0" in path or not Path(path).is_absolute():
        raise InvalidArgumentError(field, f'"{path}" is not an absolute path')
    try:
        if confined:
            under_roots(Path(path), settings.roots)
    except PermissionError as error:
        raise PermissionDeniedError(f'{field}: "{path}" cannot be read: {error}') from None
