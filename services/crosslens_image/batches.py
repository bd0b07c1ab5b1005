"""Gives each item of a batch a part for every picture and every frame that can be read."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from crosslens.errors import ChildDiedError, UnavailableError, UnreadableFileError
from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, BatchPart, Record, StoredFile, Tensors
from crosslens.locations import FRAME, blob_key, is_url
from crosslens.signals.stored import item_extractions, written_vectors
from crosslens.wiring.children import Children
from crosslens.wiring.service import Context
from crosslens.wiring.stages import once
from crosslens.wiring.storage.originals import name_of
from crosslens_image.fair_pool import FairPool
from crosslens_image.features import describers
from crosslens_image.pictures import Examined, Examiner
from crosslens_image.recordings import damage_in, read_frames

if TYPE_CHECKING:
    from crosslens.fetching.fetcher import Fetcher

_FETCHES_AT_ONCE = 16
_MOST_DECODERS = 12
_DECODER_IDLE_SECONDS = 20


class BatchExtractor:
    """All batches share one pool, so the next batch takes up the cores that the last pictures of one leave."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._decoders = Children(_MOST_DECODERS, _DECODER_IDLE_SECONDS)
        self._fetches = ThreadPoolExecutor(_FETCHES_AT_ONCE, thread_name_prefix="fetches")
        self._fetcher = once(partial(_new_fetcher, context))

    def start(self, threads: int) -> None:
        self._pool = FairPool(threads)

    def __call__(self, batch: Batch) -> None:
        settings, lane = batch.settings, batch.lane
        wanted = describers(item_extractions(settings, "picture"), settings.model)
        examiner = Examiner(self._context, self._decoders, settings.id, wanted)
        encoded = {each.name for stored in written_vectors(settings) for each in stored.signal.extractions}
        work = [
            (item, number, self._submit(lane, examiner, item.record, picture))
            for item in batch.items
            for number, picture in enumerate(item.record.pictures)
        ]
        work += [
            each
            for item in batch.items
            if item.record.HasField("recording")
            for each in self._film(lane, examiner, settings.id, item)
        ]
        for item, number, outcome in work:
            _take(item, number, outcome, encoded)

    def stop(self) -> None:
        self._fetches.shutdown(wait=False, cancel_futures=True)
        self._pool.cancel()
        self._decoders.close()
        self._pool.wait()

    def _film(
        self, lane: str, examiner: Examiner, collection_id: str, item: BatchItem
    ) -> list[tuple[BatchItem, int, Future[Examined]]]:
        """The model works on each frame while the next is being found."""
        record, work = item.record, []
        try:
            for number, _ in enumerate(read_frames(self._context, self._decoders, collection_id, record)):
                frame = StoredFile(location=FRAME, digest=record.frames[number].digest)
                work.append((item, len(record.pictures) + number, self._submit(lane, examiner, record, frame)))
        except UnreadableFileError as error:
            del record.frames[:]
            item.errors.append(f"recording {name_of(record.recording)} {_failed(record.recording, error)}")
            return []
        if damage := damage_in(self._context, self._decoders, collection_id, record):
            item.errors.append(f"recording {name_of(record.recording)} {damage}")
        return work

    def _submit(
        self, lane: str, examiner: Examiner, record: Record, picture: StoredFile, data: bytes | None = None
    ) -> Future[Examined]:
        facts = (
            record.file if record.pictures and record.HasField("file") and not record.file.HasField("found") else None
        )
        try:
            if picture.set_aside:
                return self._pool.submit(lane, partial(_refuse, picture.set_aside))
            if is_url(picture.location) and data is None and not examiner.has_copy(picture):
                return self._fetches.submit(self._fetch, lane, examiner, record, picture)
            return self._pool.submit(lane, partial(examiner.examine, picture, facts, data))
        except RuntimeError:
            raise UnavailableError("the image service is stopping") from None

    def _fetch(self, lane: str, examiner: Examiner, record: Record, picture: StoredFile) -> Examined:
        data = self._fetcher().fetch(picture.location, confined=picture.confined)
        return self._submit(lane, examiner, record, picture, data).result()


def _take(item: BatchItem, number: int, outcome: Future[Examined], encoded: set[str]) -> None:
    """Only the features that are `encoded` travel on. The others wait in the cache."""
    picture = item.record.pictures[number] if number < len(item.record.pictures) else StoredFile(location=FRAME)
    try:
        examined = outcome.result()
    except UnreadableFileError as error:
        _complain(item, number, picture, _failed(picture, error))
        return
    if examined.error:
        _complain(item, number, picture, examined.error)
    picture.digest = examined.digest
    features = {name: feature for name, feature in examined.features.items() if name in encoded}
    item.parts.append(BatchPart(piece=number, features=Tensors(named=features)))
    if examined.fields is not None:
        item.record.file.found.CopyFrom(to_struct(examined.fields))


def _failed(file: StoredFile, error: UnreadableFileError) -> str:
    if isinstance(error, ChildDiedError):
        file.set_aside = f"{error}, and is set aside until it changes"
    file.digest = ""
    return file.set_aside or str(error)


def _complain(item: BatchItem, number: int, picture: StoredFile, reason: str) -> None:
    is_named = not (blob_key(picture.location) or picture.location == FRAME)
    item.errors.append(f"picture {name_of(picture) if is_named else number} {reason}")


def _refuse(reason: str) -> Examined:
    raise UnreadableFileError(reason)


def _new_fetcher(context: Context) -> Fetcher:
    from crosslens.fetching.fetcher import Fetcher  # Folders have no need of an HTTP client.

    return Fetcher(context.settings.networks)
