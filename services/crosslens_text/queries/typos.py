"""Mends the words of a query that are neither English nor in the collection."""

from collections.abc import Callable, Mapping, Sequence

import regex

from crosslens.words.splitting import is_spelt, words_in
from crosslens.words.stop_words import DEFAULT_LANGUAGE, stop_words
from crosslens_text.analysis import Analyser
from crosslens_text.lexicon import look_up

_SHORTEST = 4
_MOST_UNKNOWN = 8
_RUN = regex.compile(r"(?:https?|ftp)://\S+|www\.\S+|(?:(?<![\w'’-])\p{L}-)?[\p{L}\p{M}\p{N}]+")


def corrected(text: str, analyser: Analyser, closest: Callable[[Sequence[str]], Mapping[str, str]]) -> str:
    """The mended text, or nothing. `closest` gives the collection's nearest word, for each word that has one."""
    runs = {run: words[0] for run in _RUN.findall(text) if len(words := words_in(run)) == 1}
    unknown = [word for word in dict.fromkeys(runs.values()) if is_spelt(word) and not _is_known(analyser, word)]
    if len(unknown) > _MOST_UNKNOWN or all(len(word) < _SHORTEST for word in unknown):
        return ""
    nearest = closest(unknown)
    wrong = {word for word in unknown if analyser.stem(nearest.get(word, "")) != analyser.stem(word)}
    # A word that stays unknown suggests another language, which the model reads better as it is.
    if not wrong or any(word not in nearest or len(word) < _SHORTEST for word in wrong):
        return ""
    return _RUN.sub(lambda run: nearest[runs[run[0]]] if runs.get(run[0]) in wrong else run[0], text)


def _is_known(analyser: Analyser, word: str) -> bool:
    return word in analyser.stop_words or word in stop_words(DEFAULT_LANGUAGE) or bool(look_up(word).parts)
