"""A tagger as a collection has it: its method, and how records go in and inferences come out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from google.protobuf import json_format
from google.protobuf.struct_pb2 import Value
from numpy.typing import NDArray

from crosslens.field_values import spelling, values_at
from crosslens.fields import from_struct
from crosslens.internal.v1.records_pb2 import CollectionSettings, Inference, Record, TaggerVersion
from crosslens.records import file_digest, given_fields, is_blank
from crosslens.tensors import Dense
from crosslens.training.archives import Learner
from crosslens.v1.taggers_pb2 import Tagger as Definition
from crosslens.wiring.stages import Stages
from crosslens_ranking.taggers import Guess, Items, Tagger
from crosslens_ranking.taggers.concept import NO, YES
from crosslens_ranking.tagging.views import words_of

_TAGGERS = Stages[Tagger]("crosslens_ranking.taggers")


class CollectionTagger:
    def __init__(self, key: str, version: TaggerVersion) -> None:
        kind, _, self.name = key.partition("/")
        self.is_concept, self.definition, self.views = kind == "concept", version.tagger, list(version.views)
        self.method = _method(self.is_concept, version.tagger)
        self.learned: dict[str, NDArray[Any]] = {}
        """A concept's labels, which count for more than its guesses."""

    @property
    def learners(self) -> list[Learner]:
        return [self, self.method]

    @property
    def learns_values(self) -> bool:
        """Whether it learns from the items that have its field."""
        return not self.is_concept and self.definition.method in (
            Definition.METHOD_CLASSIFIER,
            Definition.METHOD_NEIGHBOURS,
        )

    def keep_labels(self, records: Sequence[Record], values: Sequence[Sequence[str]]) -> None:
        for verdict in (YES, NO):
            labelled = [_identity(record) for record, said in zip(records, values, strict=True) if verdict in said]
            self.learned[verdict] = np.array(labelled, np.str_)

    def given_values(self, record: Record) -> list[str]:
        """As JSON, so that a number that is filled in is a number."""
        values = values_at(from_struct(given_fields(record)), self.name)
        return [json.dumps(spelling(value) if isinstance(value, str) else value) for value in values]

    def wants(self, record: Record) -> bool:
        return self.is_concept or is_blank(given_fields(record).fields.get(self.name))

    def items(
        self,
        settings: CollectionSettings,
        records: Sequence[Record],
        views: Mapping[str, Dense],
        values: Sequence[Sequence[str]] = (),
    ) -> Items:
        by_words = "words" in (self.definition.signals or ["words"])
        words = [
            words_of(record, settings, "" if self.is_concept else self.name) if by_words else [] for record in records
        ]
        return Items(views, words, values or [()] * len(records))

    def infer(
        self, settings: CollectionSettings, records: Sequence[Record], views: Mapping[str, Dense]
    ) -> list[Inference]:
        """One with no confidence gives nothing."""
        guesses = self.method.predict(self.items(settings, records, views))
        if self.is_concept:
            identities = list(map(_identity, records))
            right, wrong = (np.isin(identities, self.learned[verdict]) for verdict in (YES, NO))
            guesses = [[Guess(YES, 1)] if right[n] else [] if wrong[n] else each for n, each in enumerate(guesses)]
        sure = ([guess for guess in each if guess.confidence >= self.definition.min_confidence] for each in guesses)
        return [
            self._inference(each) if each and self.wants(record) else Inference()
            for record, each in zip(records, sure, strict=True)
        ]

    def _inference(self, guesses: Sequence[Guess]) -> Inference:
        inference = Inference(confidence=max(round(guesses[0].confidence, 3), 0.001))
        if not self.is_concept:
            values = [json.loads(guess.value) if self.learns_values else guess.value for guess in guesses]
            several = self.definition.method in (Definition.METHOD_WORDS, Definition.METHOD_NEIGHBOURS)
            inference.value.CopyFrom(json_format.ParseDict(values if several else values[0], Value()))  # type: ignore[arg-type]
        return inference


def _identity(record: Record) -> str:
    return file_digest(record) or record.id


def _method(is_concept: bool, definition: Definition) -> Tagger:
    if is_concept:
        return _TAGGERS.find("concept")()
    name, *arguments = {
        Definition.METHOD_CLASSIFIER: ("classifier", definition.classifier),
        Definition.METHOD_WORDS: ("word-list", list(definition.words)),
        Definition.METHOD_NEIGHBOURS: ("neighbours",),
        Definition.METHOD_CLUSTERS: ("clusters", definition.clusters),
    }[definition.method]
    return _TAGGERS.find(str(name))(*arguments)
