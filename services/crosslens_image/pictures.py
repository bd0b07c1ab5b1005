"""Gets all that is wanted of one picture, from the caches or from one decoding."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from crosslens import limits
from crosslens.errors import UnreadableFileError
from crosslens.fields import Fields
from crosslens.internal.v1.records_pb2 import FileFacts, StoredFile, Tensor
from crosslens.priority import give_way
from crosslens.wiring.children import Children
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.disposal import keep_content
from crosslens.wiring.storage.feature_cache import FeatureCache, digest_of
from crosslens.wiring.storage.originals import read_original
from crosslens_image.decoders.orders import Decoded, Order
from crosslens_image.features import Describer, preprocessings


@dataclass(frozen=True)
class Examined:
    digest: str
    features: dict[str, Tensor]
    fields: Fields | None = None
    error: str = ""
    """Why some features are missing. It completes a sentence that starts with the file's name."""


class Examiner:
    """Examines the pictures of one collection."""

    def __init__(
        self, context: Context, decoders: Children, collection_id: str, wanted: Mapping[str, Describer]
    ) -> None:
        self._context, self._decoders, self._collection_id, self._wanted = context, decoders, collection_id, wanted
        self._cache = FeatureCache(context.blobs)

    def examine(self, picture: StoredFile, facts: FileFacts | None, fetched: bytes | None = None) -> Examined:
        """`facts` are given for a file whose metadata is wanted, and `fetched` for a URL that has just been read."""
        give_way()
        features = self._cached(picture.digest) if picture.digest else {}
        known = picture.digest and facts is None and len(features) == len(self._wanted)
        if known and fetched is None and self._has_thumbnail(picture.digest):
            return Examined(picture.digest, features)
        try:
            data = self._read(picture, limits.PICTURE_BYTES) if fetched is None else fetched
        except UnreadableFileError as error:
            if picture.digest and facts is None:  # Its source is offline. It keeps the signals that it has.
                return Examined(picture.digest, features, error="" if known else f"{error}, so it lacks a new signal")
            raise
        digest, blobs = digest_of(data), self._context.blobs
        features = self._cached(digest)
        sidecars = None if facts is None else tuple(self._sidecars(facts))
        is_new = self._wanted and not (features or picture.digest)  # That spares the blob store a call.
        thumbnail = bool(is_new) or not self._has_thumbnail(digest)
        decoded = self._decode(data, features, thumbnail=thumbnail, sidecars=sidecars)
        give_way()
        self._complete(features, digest, decoded)
        if decoded.thumbnail:
            keep_content(blobs, self._collection_id, "thumbnails", digest, decoded.thumbnail)
        if fetched:
            keep_content(blobs, self._collection_id, "fetched", digest, fetched)
        return Examined(digest, features, decoded.fields)

    def describe(self, picture: StoredFile) -> dict[str, Tensor]:
        """The features of a picture that was examined before, as far as they can be had. It waits for no search."""
        features = self._cached(picture.digest)
        if len(features) < len(self._wanted):
            with suppress(UnreadableFileError):
                data = self._read(picture, limits.PICTURE_BYTES)
                self._complete(features, digest_of(data), self._decode(data, features))
        return features

    def has_copy(self, picture: StoredFile) -> bool:
        key = content_key(self._collection_id, "fetched", picture.digest)
        return bool(picture.digest) and self._context.blobs.exists(key)

    def _cached(self, digest: str) -> dict[str, Tensor]:
        found = {name: self._cache.get(describer.version, digest) for name, describer in self._wanted.items()}
        return {name: feature for name, feature in found.items() if feature}

    def _missing(self, features: Mapping[str, Tensor]) -> dict[str, Describer]:
        return {name: describer for name, describer in self._wanted.items() if name not in features}

    def _decode(
        self,
        data: bytes,
        features: Mapping[str, Tensor],
        *,
        thumbnail: bool = False,
        sidecars: tuple[bytes, ...] | None = None,
    ) -> Decoded:
        order = Order(data, preprocessings(self._missing(features)), thumbnail, sidecars)
        return self._decoders.call(order) if order.preprocessings or thumbnail or sidecars is not None else Decoded()

    def _complete(self, features: dict[str, Tensor], digest: str, decoded: Decoded) -> None:
        for name, describer in self._missing(features).items():
            features[name] = describer(decoded.pixels)
            self._cache.put(describer.version, digest, features[name])

    def _has_thumbnail(self, digest: str) -> bool:
        return self._context.blobs.exists(content_key(self._collection_id, "thumbnails", digest))

    def _sidecars(self, facts: FileFacts) -> Iterator[bytes]:
        for sidecar in facts.sidecars:
            with suppress(UnreadableFileError):  # The picture is worth having without it.
                yield self._read(sidecar, limits.SIDECAR_BYTES)

    def _read(self, file: StoredFile, limit: int) -> bytes:
        return read_original(self._context, self._collection_id, file, limit)
