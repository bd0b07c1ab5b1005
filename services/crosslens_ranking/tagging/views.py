"""Items' vectors and words, in the form that taggers take."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosslens.fields import weighted
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.records import texts_in
from crosslens.tensors import Dense
from crosslens.words.splitting import words_in
from crosslens.words.stop_words import stop_words

_CHARACTERS = 2000


def as_views(vectors: Mapping[str, Mapping[str, Dense]], ids: Sequence[str]) -> dict[str, Dense]:
    """A matrix for each vector that some item has, with zeros for the others."""
    blanks = {name: np.zeros_like(next(iter(found.values()))) for name, found in vectors.items() if found}
    return {name: np.array([vectors[name].get(item, blank) for item in ids]) for name, blank in blanks.items()}


def words_of(record: Record, settings: CollectionSettings, without: str) -> list[str]:
    texts = weighted((each for each in texts_in(record) if each.path[0] != without), settings.tuning.field_weights)
    dropped = stop_words(settings.tuning.language)
    return [word for word in words_in("\n".join(text for text, _ in texts)[:_CHARACTERS]) if word not in dropped]
