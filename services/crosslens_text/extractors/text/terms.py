"""The terms of each field of an item, and its exact keys."""

from collections.abc import Iterator, Sequence

from crosslens.fields import weighted
from crosslens.internal.v1.text_pb2 import QueryWords
from crosslens.tensors import Sparse
from crosslens.v1.collections_pb2 import Tuning
from crosslens.words.terms import FieldTerms, join_fields
from crosslens_text.analysis import Analyser, analyser_for, loose_key, verbatim_key
from crosslens_text.extractors import Content, Extractor
from crosslens_text.queries.forms import retrieval_weights, title_words
from crosslens_text.salting import salted


class Terms(Extractor):
    def warm(self) -> None:
        title_words("warm", Tuning())

    def extract(self, contents: Sequence[Content], tuning: Tuning) -> list[Sparse]:
        analyser, weights = analyser_for(tuning.language), dict(tuning.field_weights)
        return [join_fields(self._fields(analyser, weights, content)) for content in contents]

    def extract_query(self, text: str, words: QueryWords, tuning: Tuning) -> Sparse:
        return retrieval_weights(words)

    def _fields(self, analyser: Analyser, weights: dict[str, float], content: Content) -> Iterator[FieldTerms]:
        for each in content.texts:
            for text, weight in weighted([each], weights):
                field = analyser.field(text, weight)
                copies = _copies(content, each.path[0], field.indices, always=bool(self.reads))
                yield field._replace(indices=[*field.indices, *copies]) if copies else field
        keys: list[int] = []
        for each in content.keys:
            plain = [key(text) for text, _ in weighted([each], weights) for key in (verbatim_key, loose_key)]
            keys += plain + _copies(content, each.path[0], plain, always=each.path == ("id",))
        if keys:
            yield FieldTerms(keys, 0, 1)


def _copies(content: Content, field: str, indices: Sequence[int], *, always: bool) -> list[int]:
    """The terms once more for each field set that has their field. No key hides ids, or the words in pictures."""
    salts = [each.salt for each in content.field_sets if always or field in each.fields]
    return [salted(index, salt) for salt in salts for index in indices]
