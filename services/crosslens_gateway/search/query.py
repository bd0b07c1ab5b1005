"""Turns a request into probes: query vectors, each paired with a stored vector to compare it with."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from crosslens import filters, limits, names
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.encoding_pb2 import EncodeQueryRequest
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.points_pb2 import GetHeadRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensor, Tensors
from crosslens.internal.v1.text_pb2 import ExtractTextRequest
from crosslens.signals import Medium, StoredVector, check_signals, extractors, stored_vectors
from crosslens.v1.search_pb2 import SearchRequest
from crosslens.wiring.peers import Peers


@dataclass(frozen=True)
class Probe:
    clause: int
    medium: Medium
    """What the query vector was made from."""
    query: Tensor
    stored: StoredVector


@dataclass(frozen=True)
class Query:
    settings: CollectionSettings
    """Narrowed to the signals in use."""
    probes: Sequence[Probe]
    left_out: frozenset[str]
    filter: str
    browsing: bool = False
    """Whether there is only a filter, and nothing to rank by."""


def build_query(peers: Peers, pool: Executor, request: SearchRequest) -> Query:
    _check(request)
    settings = peers.ledger.GetSettings(GetSettingsRequest(collection=request.collection))
    _narrow(settings, request)
    # Each clause gives features, which are still to be encoded, and vectors that are stored already.
    given = ((request.text.strip(), _text), (request.image, _picture), (request.item, _item))
    if not any(value for value, _ in given):
        return Query(settings, [], frozenset(), request.filter, browsing=True)
    first, *others = [partial(describe, peers, settings, request) for value, describe in given if value]
    futures = [pool.submit(other) for other in others]
    features, ready = zip(first(), *(future.result() for future in futures), strict=True)
    clauses = peers.encoding.EncodeQuery(EncodeQueryRequest(settings=settings, clauses=features)).clauses
    for vectors, stored in zip(clauses, ready, strict=True):
        vectors.MergeFrom(stored)
    probes = [probe for number, vectors in enumerate(clauses) for probe in _probes(settings, number, vectors)]
    return Query(settings, probes, frozenset([request.item]), request.filter)


def _check(request: SearchRequest) -> None:
    if not (request.text.strip() or request.image or request.item or request.filter.strip()):
        raise InvalidArgumentError("text", "a search needs a text, an image, an item or a filter")
    if len(request.text) > limits.QUERY_CHARACTERS:
        raise InvalidArgumentError("text", f"a query may be up to {limits.QUERY_CHARACTERS:,} characters long")
    if request.item:
        names.check_item_id(request.item, "item")
    check_signals(request.signals)
    filters.parse(request.filter)


def _narrow(settings: CollectionSettings, request: SearchRequest) -> None:
    for name in request.signals:
        if name not in settings.signals:
            raise InvalidArgumentError("signals", f'the collection lacks "{name}"; add it with ingest --signals {name}')
    for name in set(settings.signals) - set(request.signals or settings.signals):
        del settings.signals[name]
    if request.image and not extractors(settings, "picture"):
        raise InvalidArgumentError("signals", f"a picture cannot be scored by {' or '.join(sorted(settings.signals))}")


def _text(peers: Peers, settings: CollectionSettings, request: SearchRequest) -> tuple[Tensors, Tensors]:
    wanted = ExtractTextRequest(text=request.text, extractors=extractors(settings, "text"), settings=settings)
    return peers.text.ExtractText(wanted), Tensors()


def _picture(peers: Peers, settings: CollectionSettings, request: SearchRequest) -> tuple[Tensors, Tensors]:
    return peers.image.ExtractPicture(ExtractPictureRequest(settings=settings, data=request.image)), Tensors()


def _item(peers: Peers, settings: CollectionSettings, request: SearchRequest) -> tuple[Tensors, Tensors]:
    """An item is searched by its stored dense vectors and the words of its title, so it costs no inference."""
    head = peers.points.GetHead(GetHeadRequest(settings=settings, item=request.item))
    title = head.fields.fields["title"].string_value[: limits.QUERY_CHARACTERS]
    wanted = {stored.vector.extractor for stored in stored_vectors(settings) if stored.vector.sparse}
    if not (title and wanted):
        return Tensors(), head.vectors
    return peers.text.ExtractText(ExtractTextRequest(text=title, extractors=wanted, settings=settings)), head.vectors


def _probes(settings: CollectionSettings, clause: int, vectors: Tensors) -> Iterator[Probe]:
    everything = list(stored_vectors(settings))
    for made in everything:
        for stored in everything:
            comparable = stored is made or (stored.signal is made.signal and made.signal.shared_space)
            if comparable and made.name in vectors.named:
                yield Probe(clause, made.vector.medium, vectors.named[made.name], stored)
