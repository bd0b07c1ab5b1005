"""Works out which stored terms count as each word of a query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from crosslens.internal.v1.text_pb2 import QueryWords
from crosslens.tensors import Sparse
from crosslens.v1.collections_pb2 import Tuning
from crosslens.words.splitting import is_character, touching_words, words_in
from crosslens.words.terms import sparse
from crosslens_text.analysis import Analyser, analyser_for, index_of, loose_key, verbatim_key
from crosslens_text.lexicon import ADVERB, look_up
from crosslens_text.queries.synonyms import synonyms_in

Form = QueryWords.Form

_SYNONYM, _FRAGMENT, _WORDNET, _LOOSE = 0.8, 0.6, 0.5, 0.5
_SHORTEST_COMPOUND = 7
_MOST_FORMS = 32
_QUOTED = regex.compile(r'(?<!\d)["“„«]([^"“”„«»]+)["”“»]')  # After a digit it means inches.


def title_words(text: str, tuning: Tuning) -> QueryWords:
    """For a text that nobody typed, whose words mean only themselves."""
    return _query_words(analyser_for(tuning.language), text, Tuning())


def typed_words(typed: str, corrected: str, tuning: Tuning) -> QueryWords:
    analyser, text = analyser_for(tuning.language), corrected or typed
    query = _query_words(analyser, text, tuning)
    query.exact.add(index=verbatim_key(typed), weight=1)
    query.exact.extend(Form(index=key, weight=_LOOSE) for key in {loose_key(typed), loose_key(text)})
    for words in map(words_in, _QUOTED.findall(text)):
        query.phrase.extend([analyser.pair(*pair) for pair in pairwise(words)] or map(analyser.word, words))
    return query


def retrieval_weights(query: QueryWords) -> Sparse:
    """An exact key outweighs the phrases, and they outweigh the words, so that their items are among the candidates."""
    forms = sorted((form.weight, form.index) for word in query.words for form in word.forms)
    weights = {index: weight for weight, index in forms}
    weights |= dict.fromkeys(query.phrase, 1 + sum(weights.values()))
    rest = 1 + sum(weights.values())
    return sparse(weights | {form.index: 2 * rest * form.weight for form in query.exact})


def _query_words(analyser: Analyser, text: str, tuning: Tuning) -> QueryWords:
    found = touching_words(text)
    words, touches = [word for word, _ in found], [touching for _, touching in found] + [False]
    synonyms = defaultdict(list)
    for n, synonym in synonyms_in(analyser, tuning.synonyms, words):
        synonyms[n].append(Form(index=synonym.term, weight=_SYNONYM, text=synonym.text))
    in_code = [
        any(touches[m] and not (is_character(words[m - 1]) or is_character(words[m])) for m in (n, n + 1))
        for n in range(len(words))
    ]
    kept = [n for n, word in enumerate(words) if in_code[n] or _is_content(analyser, word)]
    distinct: dict[int, QueryWords.Word] = {}
    for n in kept or range(len(words)):
        word = words[n]
        if not is_character(word):
            forms = [*_own_forms(analyser, word, in_code=in_code[n]), *_compounds(analyser, words, n), *synonyms[n]]
            forms += _wordnet_forms(analyser, word) if tuning.wordnet else ()
        elif touches[n + 1] and is_character(words[n + 1]):
            word, forms = word + words[n + 1], [Form(index=analyser.pair(word, words[n + 1]), weight=1), *synonyms[n]]
        elif touches[n] and is_character(words[n - 1]):
            continue  # The bigram before has it.
        else:
            forms = [Form(index=analyser.word(word), weight=1), *synonyms[n]]
        distinct.setdefault(forms[0].index, QueryWords.Word(text=word, forms=_each_once(forms)))
    return QueryWords(words=distinct.values())


def _is_content(analyser: Analyser, word: str) -> bool:
    """A noun, a verb, an adjective, or an unknown word, which is often a brand."""
    return word not in analyser.stop_words and (analyser.language != "english" or look_up(word).parts != ADVERB)


def _own_forms(analyser: Analyser, word: str, *, in_code: bool) -> Iterator[Form]:
    """The `4` of `A4` says little unless it stands beside its `A`."""
    yield Form(index=analyser.word(word), weight=_FRAGMENT if in_code and len(word) < 3 else 1)
    if len(word) >= _SHORTEST_COMPOUND:  # `necktie` has the stem `neckti`, but `neck tie` keeps its e.
        yield from (Form(index=index_of(whole), weight=1) for whole in (word, word.removesuffix("s")))


def _compounds(analyser: Analyser, words: Sequence[str], n: int) -> Iterator[Form]:
    for first, second in pairwise(words[max(n - 1, 0) : n + 2]):
        if analyser.can_join(first, second):
            yield Form(index=analyser.pair(first, second), weight=1)
            if (whole := first + second).isalpha() and whole not in analyser.stop_words:
                yield Form(index=analyser.word(whole), weight=1)


def _wordnet_forms(analyser: Analyser, word: str) -> list[Form]:
    return [Form(index=analyser.word(other), weight=_WORDNET, text=other) for other in look_up(word).synonyms]


def _each_once(forms: Sequence[Form]) -> list[Form]:
    first: dict[int, Form] = {}
    for form in forms:
        first.setdefault(form.index, form)
    return list(first.values())[:_MOST_FORMS]
