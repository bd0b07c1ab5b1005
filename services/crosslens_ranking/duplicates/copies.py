"""Finds the copies of one picture or item."""

from collections.abc import Mapping
from typing import NamedTuple

from google.protobuf.wrappers_pb2 import BytesValue

from crosslens.errors import InvalidArgumentError, NotFoundError
from crosslens.internal.v1.duplicates_pb2 import ReadHoldersRequest
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.points_pb2 import NearestRequest, Probe
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensor
from crosslens.signals.defaults import PICTURE_EMBEDDING
from crosslens.tensors import pack
from crosslens.wiring.service import Context
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_ranking.duplicates.alignment import Picture
from crosslens_ranking.duplicates.colours import alike_in_colour, colours_of
from crosslens_ranking.duplicates.entries import Entry, entry_of
from crosslens_ranking.duplicates.groups import IDENTICAL, KINDS, Dismissed, Group
from crosslens_ranking.duplicates.neighbours import LEAST_COSINE
from crosslens_ranking.duplicates.verdicts import verdict
from crosslens_ranking.stored import read_records, read_thumbnail, read_vectors

_DEPTH = 100


class _Original(NamedTuple):
    id: str
    digest: str
    key: str
    jpeg: bytes | None = None
    vector: Tensor | None = None


class Copies:
    def __init__(self, context: Context, settings: CollectionSettings, vector: str, dismissed: Dismissed) -> None:
        """Without a `vector`, only identical ones are found."""
        self._context, self._peers = context, context.peers
        self._settings, self._vector, self._dismissed = settings, vector, dismissed

    def of_image(self, data: bytes) -> list[Group]:
        original = _Original("", digest := digest_of(data), digest)
        if not self._vector:
            return self._groups(original)
        semantic = CollectionSettings(
            model=self._settings.model, signals={"semantic": self._settings.signals["semantic"]}
        )
        features = self._peers.image.ExtractPicture(ExtractPictureRequest(settings=semantic, data=data))
        try:
            jpeg = self._peers.image.RenderPreview(BytesValue(value=data)).value
        except NotFoundError as error:
            raise InvalidArgumentError("image", str(error)) from None
        return self._groups(original._replace(jpeg=jpeg, vector=features.named[PICTURE_EMBEDDING.name]))

    def of_item(self, item: str) -> list[Group]:
        if not (records := read_records(self._peers, self._settings.id, [item])):
            raise NotFoundError(f'there is no item "{item}"')
        if not (entry := entry_of(records[0])):
            return []
        original = _Original(item, entry.digest, entry.key)
        if (
            self._vector
            and entry.is_picture
            and (found := read_vectors(self._peers, self._settings, self._vector, [item]))
        ):
            jpeg = read_thumbnail(self._context.blobs, self._settings.id, entry.digest)
            original = original._replace(jpeg=jpeg, vector=pack(found[item]))
        return self._groups(original)

    def _groups(self, original: _Original) -> list[Group]:
        wanted = ReadHoldersRequest(collection_id=self._settings.id, digest=original.digest)
        holders = filter(None, map(entry_of, self._peers.contents.ReadHolders(wanted).records))
        kinds = {entry: IDENTICAL for entry in holders if entry.digest == original.digest}
        if original.vector:
            near = self._near(original.vector, [entry.id for entry in kinds])
            cosines = {entry.digest: cosine for entry, cosine in near.items() if entry.digest != original.digest}
            verdicts = self._verdicts(original.jpeg, cosines)
            kinds |= {entry: verdicts[entry.digest] for entry in near if entry.digest in verdicts}
        others = sorted(
            each for each in kinds if each.id != original.id and not self._dismissed.apart(each.key, original.key)
        )
        return [Group(kind, entries) for kind in KINDS if (entries := [each for each in others if kinds[each] == kind])]

    def _verdicts(self, jpeg: bytes | None, cosines: Mapping[str, float]) -> dict[str, str]:
        """What a picture is to some of the collection's, by their digests."""
        if not (picture := Picture.of(jpeg)):
            return {}
        colours, found = colours_of(jpeg), {}
        for digest, cosine in cosines.items():
            thumbnail = read_thumbnail(self._context.blobs, self._settings.id, digest)
            if alike_in_colour(colours, colours_of(thumbnail)) and (other := Picture.of(thumbnail)):
                found[digest] = verdict(picture, other, cosine)
        return found

    def _near(self, vector: Tensor, left_out: list[str]) -> dict[Entry, float]:
        probe = Probe(vector=self._vector, query=vector)
        request = NearestRequest(settings=self._settings, probes=[probe], limit=_DEPTH, left_out=left_out)
        matches = self._peers.points.Nearest(request).matches[0]
        cosines = {
            item: cosine
            for item, cosine in zip(reversed(matches.items), reversed(matches.scores), strict=True)
            if cosine >= LEAST_COSINE
        }
        entries = filter(None, map(entry_of, read_records(self._peers, self._settings.id, list(cosines))))
        return {entry: cosines[entry.id] for entry in entries if entry.is_picture}
