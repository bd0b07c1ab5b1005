"""Gives each item of a batch a part for every picture that can be read."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from crosslens.errors import UnavailableError
from crosslens.internal.v1.records_pb2 import Batch, BatchPart, StoredFile, Tensor, Tensors
from crosslens.locations import file_path, printable
from crosslens.wiring.blobs import Blobs
from crosslens.wiring.feature_cache import FeatureCache, digest_of
from crosslens.wiring.originals import read_original
from crosslens_image.decoding import UnreadablePictureError
from crosslens_image.extractors import Extractor
from crosslens_image.features import Extractors, extract


class BatchExtractor:
    """All batches share one pool, so the next batch takes up the cores that the last pictures of one leave."""

    def __init__(self, extractors: Extractors, blobs: Blobs) -> None:
        self._extractors, self._blobs, self._cache = extractors, blobs, FeatureCache(blobs)

    def start(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="pictures")

    def __call__(self, batch: Batch) -> None:
        wanted = self._extractors.of(batch.settings)
        try:
            work = [
                (item, number, self._pool.submit(self._features, picture.location, picture.digest, wanted))
                for item in batch.items
                for number, picture in enumerate(item.record.pictures)
            ]
        except RuntimeError:
            raise UnavailableError("the image service is stopping") from None
        for item, number, outcome in work:
            picture = item.record.pictures[number]
            try:
                picture.digest, features = outcome.result()
                item.parts.append(BatchPart(picture=number, features=Tensors(named=features)))
            except UnreadablePictureError as error:
                picture.digest = ""
                item.errors.append(f"{_label(picture, number)} {error}")

    def stop(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _features(self, location: str, digest: str, wanted: Mapping[str, Extractor]) -> tuple[str, dict[str, Tensor]]:
        if digest and len(features := self._cached(digest, wanted)) == len(wanted):
            return digest, features
        data = self._read(location)
        digest = digest_of(data)
        features = self._cached(digest, wanted)
        if not wanted or len(features) < len(wanted):
            for name, feature in extract(data, {n: e for n, e in wanted.items() if n not in features}).items():
                self._cache.put(wanted[name].version, digest, feature)
                features[name] = feature
        return digest, features

    def _cached(self, digest: str, wanted: Mapping[str, Extractor]) -> dict[str, Tensor]:
        found = {name: self._cache.get(extractor.version, digest) for name, extractor in wanted.items()}
        return {name: feature for name, feature in found.items() if feature}

    def _read(self, location: str) -> bytes:
        try:
            return read_original(location, self._blobs)
        except FileNotFoundError:
            path = file_path(location)
            raise UnreadablePictureError(
                f"not found (looked in {printable(path.parent)})" if path else "is gone"
            ) from None
        except (OSError, ValueError) as error:
            raise UnreadablePictureError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _label(picture: StoredFile, number: int) -> str:
    path = file_path(picture.location)
    if path:
        return f'picture "{printable(path.name)}"'
    return f"picture {number}" if picture.location.startswith("blob:") else f'picture "{picture.location}"'
