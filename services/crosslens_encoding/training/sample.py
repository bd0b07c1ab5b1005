"""The features of a fixed, bounded sample of a collection. Items come by the hash of their id, so it is a fair one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from crosslens import limits
from crosslens.errors import FailedPreconditionError
from crosslens.field_values import sameness, values_at
from crosslens.fields import from_struct
from crosslens.internal.v1.ledger_pb2 import ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import BrowseRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, DescribeItemsRequest, Record, Tensor
from crosslens.priority import give_way
from crosslens.records import given_features, given_fields
from crosslens.signals.signal import Extraction, Signal
from crosslens.wiring.rpc.peers import Peers
from crosslens_encoding.encoders.spaces import UNLABELLED

_SIZES = {"descriptors": 1024, "dense": 4096, "sparse": 8192}
_MOST_BYTES = 256 * limits.MEGABYTE
_AT_ONCE = 32


@dataclass(frozen=True)
class Sample:
    rows: list[tuple[bytes, ...]]
    """Each has a serialised feature for each of the signal's vectors."""
    classes: list[int]


def draw_sample(peers: Peers, settings: CollectionSettings, signal: Signal, check: Callable[[], None]) -> Sample:
    wanted = min(_SIZES[each.steps[-1].stage.gives[each.medium]] for each in signal.extractions)
    sample, numbers, room = Sample([], []), dict[str, int](), _MOST_BYTES
    for features, label in _examples(peers, settings, signal):
        sample.rows.append(tuple(feature.SerializeToString() for feature in features))
        sample.classes.append(numbers.setdefault(label, len(numbers)) if label else UNLABELLED)
        if len(numbers) > limits.CLASSES:
            raise FailedPreconditionError(f"its label has more than {limits.CLASSES} values; name a field of classes")
        room -= sum(map(len, sample.rows[-1]))
        if len(sample.rows) == wanted or room < 0:
            break
        check()
    return sample


def _examples(peers: Peers, settings: CollectionSettings, signal: Signal) -> Iterator[tuple[list[Tensor], str]]:
    field = str(signal.space.arguments.get("label", "")) if signal.space else ""
    if field:  # Queries will not have the class among their words.
        settings.tuning.field_weights[field] = 0
    heads = peers.points.Browse(BrowseRequest(settings=settings, limit=limits.SEARCH_DEPTH))
    for start in range(0, len(heads.ids), _AT_ONCE):
        give_way()
        some = slice(start, start + _AT_ONCE)
        request = DescribeItemsRequest(settings=settings, ids=heads.ids[some], pieces=heads.pieces[some])
        if not signal.space:
            yield from (([feature], "") for _, feature in _features(peers, request, signal.extractions[0]))
            continue
        first, second = (dict(reversed(_features(peers, request, each))) for each in signal.extractions)
        for record in _records(peers, request):
            if record.id in first and record.id in second:
                values = values_at(from_struct(given_fields(record)), field) if field else []
                yield [first[record.id], second[record.id]], sameness(values[0]) if values else ""


def _features(peers: Peers, request: DescribeItemsRequest, extraction: Extraction) -> list[tuple[str, Tensor]]:
    if extraction.medium == "vector":
        found = [(record.id, given_features(record).get(extraction.name)) for record in _records(peers, request)]
    else:
        described = (peers.image.DescribePictures if extraction.medium == "picture" else peers.text.DescribeTexts)(
            request
        )
        found = [
            (item, each.named.get(extraction.name))
            for item, each in zip(described.ids, described.features, strict=True)
        ]
    return [(item, feature) for item, feature in found if feature and feature.values]


def _records(peers: Peers, request: DescribeItemsRequest) -> list[Record]:
    return list(
        peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=request.settings.id, ids=request.ids)).records
    )
