"""The public duplicate methods, which the gateway passes on."""

import threading
from collections.abc import Sequence
from functools import partial

from cachetools import TTLCache
from grpc import ServicerContext

from crosslens import names, paging
from crosslens.client.pages import pages
from crosslens.errors import InvalidArgumentError, UnavailableError
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.priority import give_way
from crosslens.records import fields_of
from crosslens.signals.defaults import PICTURE_EMBEDDING
from crosslens.signals.stored import stored_vectors
from crosslens.telemetry.work import Work, current
from crosslens.v1 import duplicates_pb2 as messages
from crosslens.v1.duplicates_pb2 import Dismissal, Duplicate, Duplicates
from crosslens.v1.duplicates_pb2_grpc import DuplicateServiceServicer
from crosslens.wiring.service import Context
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_ranking.duplicates.entries import entry_of, keep_reason
from crosslens_ranking.duplicates.groups import KINDS, Dismissed, Group, group
from crosslens_ranking.stored import read_records, record_pages

_LISTS_KEPT, _KEPT_SECONDS = 8, 3600
_ONLY_IDENTICAL = 'Only identical files were looked for. Edited and similar pictures need the signal "semantic".'


class DuplicateServicer(DuplicateServiceServicer):
    def __init__(self, context: Context) -> None:
        self._context, self._peers = context, context.peers
        self._lists: TTLCache[tuple[str, str], list[Group]] = TTLCache(_LISTS_KEPT, _KEPT_SECONDS)
        self._lock, self._running = threading.Lock(), dict[str, threading.Lock]()

    def ListDuplicates(self, request: messages.ListDuplicatesRequest, context: ServicerContext) -> Duplicates:
        size, position = paging.page_size(request.page_size), paging.from_token(request.page_token, "")
        if request.kind and request.kind not in KINDS:
            raise InvalidArgumentError("kind", f'"{request.kind}" is not one of {", ".join(KINDS)}')
        settings = self._settings(request.parent)
        if request.page_token:
            version, _, offset = position.partition(" ")
            if (groups := self._kept(settings, version)) is None or not (offset.isdecimal() and len(offset) < 10):
                raise InvalidArgumentError("page_token", "its list is no longer kept; start again at the first page")
            start = int(offset)
        else:
            start, (version, groups) = 0, self._list(request.parent, settings)
        groups = [each for each in groups if request.kind in ("", each.kind)]
        page = self._describe(request.parent, settings, groups[start : start + size])
        page.total = len(groups)
        page.next_page_token = paging.to_token(f"{version} {start + size}") if start + size < len(groups) else ""
        return page

    def FindCopies(self, request: messages.FindCopiesRequest, context: ServicerContext) -> Duplicates:
        from crosslens_ranking.duplicates.copies import Copies  # It imports OpenCV.

        if not (request.image or request.item):
            raise InvalidArgumentError("image", "give a picture, or an item's id")
        settings = self._settings(request.parent)
        copies = Copies(self._context, settings, _vector(settings), Dismissed(self._dismissals(request.parent)))
        groups = (
            copies.of_image(request.image)
            if request.image
            else copies.of_item(names.check_item_id(request.item, "item"))
        )
        return self._describe(request.parent, settings, groups)

    def _list(self, parent: str, settings: CollectionSettings) -> tuple[str, list[Group]]:
        """The groups, and a name for all that they depend on. A second caller waits for the first one's work."""
        from crosslens_ranking.duplicates.comparing import Comparer  # It imports OpenCV.

        dismissals, vector, pause = self._dismissals(parent), _vector(settings), partial(_pause, current())
        version = digest_of(repr((settings.generation, vector, [each.name for each in dismissals])).encode())
        with self._running.setdefault(settings.id, threading.Lock()):
            if (groups := self._kept(settings, version)) is None:
                entries = []
                for records in record_pages(self._peers, settings.id):
                    pause()
                    entries += [entry for entry in map(entry_of, records) if entry]
                links = Comparer(self._context, settings, vector, pause).links(entries) if vector else {}
                groups = group(entries, links, Dismissed(dismissals))
            with self._lock:
                self._lists[settings.id, version] = groups
        return version, groups

    def _kept(self, settings: CollectionSettings, version: str) -> list[Group] | None:
        with self._lock:
            return self._lists.get((settings.id, version))

    def _settings(self, parent: str) -> CollectionSettings:
        names.parse_collection(parent, "parent")
        return self._peers.ledger.GetSettings(GetSettingsRequest(collection=parent))

    def _dismissals(self, parent: str) -> list[Dismissal]:
        found = pages(self._peers.dismissals.ListDismissals, messages.ListDismissalsRequest(parent=parent))
        return [dismissal for page in found for dismissal in page.dismissals]

    def _describe(self, parent: str, settings: CollectionSettings, groups: Sequence[Group]) -> Duplicates:
        """Items that have been deleted meanwhile are left out."""
        ids = list({entry.id for each in groups for entry in each.entries})
        records = {record.id: record for record in read_records(self._peers, settings.id, ids)}
        found = Duplicates(total=len(groups), notices=[] if _vector(settings) else [_ONLY_IDENTICAL])
        for kind, listed in groups:
            entries = [entry for entry in listed if entry.id in records]
            items = [
                Duplicate(
                    id=entry.id,
                    fields=fields_of(records[entry.id]),
                    picture=names.picture_name(parent, entry.id, 0) if entry.is_picture else "",
                )
                for entry in entries
            ]
            if len(items) >= min(len(listed), 2):
                found.groups.add(kind=kind, items=items, keep_reason=keep_reason(*entries[:2]) if entries[1:] else "")
        return found


def _vector(settings: CollectionSettings) -> str:
    """The stored name of the model's vector of a picture, if the collection has that."""
    semantic = (each for each in stored_vectors(settings) if each.signal_name == "semantic" and each.searched)
    return next((each.name for each in semantic if each.vector.extraction == PICTURE_EMBEDDING), "")


def _pause(call: Work | None) -> None:
    if call and not call.is_wanted():
        raise UnavailableError("the search for duplicates was stopped; the next one goes on from here")
    give_way()
