"""Has the services describe each clause of a query. A palette or a clip stands for several."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.extras import check_extra
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.points_pb2 import GetHeadRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, DescribeItemsRequest, Tensors
from crosslens.internal.v1.text_pb2 import ExtractTextRequest, ExtractTextResponse, ListenRequest, QueryWords
from crosslens.palettes import parse_palette
from crosslens.records import given_feature
from crosslens.signals.signal import Signal
from crosslens.signals.stored import query_extractions, signals_in_use, stored_vectors
from crosslens.tensors import pack
from crosslens.v1.search_pb2 import Clause, NamedVector
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.queries.checks import weight_of
from crosslens_gateway.search.queries.choosing import those
from crosslens_gateway.search.queries.omissions import Omissions

_WHOLE_PALETTE = 0.2
_WORDS_OF_A_VIDEO = 0.5


@dataclass(frozen=True)
class Described:
    """A clause, with what the services have made of it."""

    weight: float
    features: Tensors = field(default_factory=Tensors)
    """Still to be encoded."""
    vectors: Tensors = field(default_factory=Tensors)
    """Stored already."""
    words: QueryWords = field(default_factory=QueryWords)
    text: str = ""
    """What a person typed, if that is what the clause is."""
    corrected_text: str = ""
    title: str = ""
    """The stored item's, if that is what the clause is."""
    colour: bool = False


class ClauseDescriber:
    def __init__(self, peers: Peers) -> None:
        self._peers, self._pool = peers, ThreadPoolExecutor(32, thread_name_prefix="clauses")

    def __call__(
        self, settings: CollectionSettings, given: Mapping[str, Clause], base_filter: str, lacks: Omissions
    ) -> list[Described]:
        """Clauses whose service is down are left out."""
        entries, sounds = [], list[Described]()
        for name, clause in given.items():
            with lacks.allow(_takers(settings, clause), name):
                parts = self._clip_parts(settings, name, clause, sounds) if clause.clip else _parts(name, clause)
                entries += [(name, part) for part in parts]

        def describe(name: str, clause: Clause) -> Described | None:
            if clause.item and not clause.HasField("box"):
                return self._describe_item(settings, name, clause, lacks)
            with lacks.allow(_takers(settings, clause), name):
                return self._describe(settings, name, clause, base_filter)
            return None

        futures = [self._pool.submit(copy_context().run, partial(describe, *entry)) for entry in entries[1:]]
        first = [describe(*entry) for entry in entries[:1]]
        return [*filter(None, [*first, *(future.result() for future in futures)]), *sounds]

    def _clip_parts(
        self, settings: CollectionSettings, field: str, clause: Clause, sounds: list[Described]
    ) -> list[Clause]:
        """Some of its frames, and what is said in it. How it sounds is added to `sounds`."""
        weight, sees = weight_of(clause), query_extractions(settings, "picture")
        try:
            wanted = ListenRequest(settings=settings, data=clause.clip)
            hearing = self._pool.submit(copy_context().run, self._peers.text.Listen, wanted)
            frames = self._peers.image.SplitClip(BytesValue(value=clause.clip)).frames if sees else []
            heard = hearing.result()
        except InvalidArgumentError as error:
            raise InvalidArgumentError(field, error.reason) from None
        parts = [Clause(image=frame, weight=weight / len(frames)) for frame in frames]
        if heard.text:
            parts.append(
                Clause(text=heard.text.replace('"', " "), weight=weight * (_WORDS_OF_A_VIDEO if frames else 1))
            )
        if heard.features.named:
            sounds.append(Described(weight * (_WORDS_OF_A_VIDEO if parts else 1), heard.features))
        elif not parts:
            check_extra("searching by what is said", "speech")
            raise InvalidArgumentError(
                field, "it shows, says and sounds like nothing that the signals in use can score"
            )
        return parts

    def _describe(self, settings: CollectionSettings, field: str, clause: Clause, base_filter: str) -> Described:
        if clause.vector.values:
            return Described(weight_of(clause), _given(settings, field, clause.vector))
        if clause.text:
            typed = ExtractTextRequest(text=clause.text, settings=settings, typed=True, base_filter=base_filter)
            text = self._peers.text.ExtractText(typed)
            return Described(weight_of(clause), text.features, Tensors(), text.words, clause.text, text.corrected_text)
        able = those(settings, lambda signal: signal.takes_colours) if clause.colour else settings
        try:
            wanted = ExtractPictureRequest(settings=able, data=clause.image, colour=clause.colour, item=clause.item)
            if clause.HasField("box"):
                wanted.box.CopyFrom(clause.box)
            return Described(weight_of(clause), self._peers.image.ExtractPicture(wanted), colour=bool(clause.colour))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(field, error.reason) from None

    def _describe_item(self, settings: CollectionSettings, field: str, clause: Clause, lacks: Omissions) -> Described:
        """An item is searched by its stored vectors, its cached features and its title, so it costs no inference."""
        head = self._peers.points.GetHead(GetHeadRequest(settings=settings, item=clause.item))
        title = head.fields.fields["title"].string_value[: limits.QUERY_CHARACTERS]
        text = ExtractTextResponse()
        by_terms = {v.signal_name for v in stored_vectors(settings) if v.vector.sparse and v.vector.medium == "text"}
        if title and by_terms:
            with lacks.allow(by_terms, field):
                text = self._peers.text.ExtractText(ExtractTextRequest(text=title, settings=settings))
        text.features.MergeFrom(head.features)
        if (encoded := those(settings, _needs_features)).signals:
            wanted = DescribeItemsRequest(settings=encoded, ids=[clause.item], pieces=[-1])
            with lacks.allow(encoded.signals, field):
                text.features.MergeFrom(self._peers.image.DescribePictures(wanted).features[0])
        return Described(weight_of(clause), text.features, head.vectors, text.words, title=title)


def _takers(settings: CollectionSettings, clause: Clause) -> Iterator[str]:
    for name, signal in signals_in_use(settings).items():
        if clause.clip or ("text" if clause.text else "picture") in {each.medium for each in signal.query_extractions}:
            yield name


def _given(settings: CollectionSettings, field: str, vector: NamedVector) -> Tensors:
    name = given_feature(vector.name)
    if all(each.name != name for each in query_extractions(settings, "vector")):
        raise InvalidArgumentError(field, f'no signal in use takes a vector "{vector.name}"')
    if len(vector.values) != (length := settings.given_lengths[vector.name]):
        raise InvalidArgumentError(
            field, f"it has {len(vector.values):,} numbers, and the collection's have {length:,}"
        )
    return Tensors(named={name: pack(np.array(vector.values, np.float32))})


def _parts(field: str, clause: Clause) -> Iterator[Clause]:
    """A palette also asks for each of its colours, or much of one would do as well as some of each."""
    colours, shares = parse_palette(clause.colour, field) if clause.colour else ([], [])
    if len(colours) < 2:
        yield clause
        return
    yield Clause(colour=clause.colour, weight=weight_of(clause) * _WHOLE_PALETTE)
    for colour, share in zip(colours, shares, strict=True):
        yield Clause(colour=f"rgb{colour}", weight=weight_of(clause) * (1 - _WHOLE_PALETTE) * share)


def _needs_features(signal: Signal) -> bool:
    """Whether what it stores of a picture is not what it would ask with."""
    stores_queries = signal.shared_space or any(vector.spread for vector in signal.vectors)
    return not stores_queries and any(each.medium == "picture" for each in signal.query_extractions)
