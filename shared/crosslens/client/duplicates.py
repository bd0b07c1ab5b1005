"""The client's methods for one collection's duplicates."""

from collections.abc import Iterable, Iterator

import grpc

from crosslens import names
from crosslens.client.contents import PictureFile, bytes_of
from crosslens.client.lists import listed
from crosslens.client.pages import pages
from crosslens.v1 import duplicates_pb2 as messages
from crosslens.v1.duplicates_pb2 import Dismissal, Duplicates
from crosslens.v1.duplicates_pb2_grpc import DismissalServiceStub, DuplicateServiceStub


class DuplicatesClient:
    def __init__(self, channel: grpc.Channel, collection: str) -> None:
        self._stub, self._dismissals = DuplicateServiceStub(channel), DismissalServiceStub(channel)
        self._collection = collection

    def list(self, *, kind: str = "") -> Duplicates:
        """All the groups, or all of one kind: `identical`, `edited` or `similar`."""
        first, *rest = pages(
            self._stub.ListDuplicates, messages.ListDuplicatesRequest(parent=self._collection, kind=kind)
        )
        groups = [group for page in (first, *rest) for group in page.groups]
        return Duplicates(groups=groups, total=len(groups), notices=first.notices)

    def of_image(self, image: PictureFile) -> Duplicates:
        """The copies of a picture file, given as its bytes or its path."""
        return self._stub.FindCopies(messages.FindCopiesRequest(parent=self._collection, image=bytes_of(image)))

    def of_item(self, id: str) -> Duplicates:
        return self._stub.FindCopies(messages.FindCopiesRequest(parent=self._collection, item=id))

    def dismiss(self, ids: Iterable[str]) -> Dismissal:
        """Remember that no two of these items are duplicates."""
        return self._dismissals.CreateDismissal(
            messages.CreateDismissalRequest(parent=self._collection, ids=listed(ids))
        )

    def dismissals(self) -> Iterator[Dismissal]:
        for page in pages(self._dismissals.ListDismissals, messages.ListDismissalsRequest(parent=self._collection)):
            yield from page.dismissals

    def undo(self, dismissal: str | int) -> None:
        """Takes a dismissal's resource name, or its number."""
        name = names.member_name(self._collection, "dismissals", names.own_name(str(dismissal)))
        self._dismissals.DeleteDismissal(messages.DeleteDismissalRequest(name=name))
