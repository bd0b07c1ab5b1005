"""Annotation with no training, from a list of words (zero-shot classification: Radford et al., 2021)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.tensors import Dense
from crosslens.words.splitting import words_in
from crosslens.words.stop_words import stop_words
from crosslens_ranking.taggers import Guess, Items, Report, Tagger
from crosslens_ranking.taggers.subjects import MEDIA, model_view, subjects

MOST_GUESSES = 5
LEAST_SCORE = 3.0
SHARE_OF_BEST = 0.85
"""A word that scores less than this share of an item's best is usually just akin to that word."""


class WordList(Tagger):
    """A word's score is how far its cosine with an item stands above those of assorted subjects, in their deviations.

    So the scale suits any model and medium, and does not depend on what else is in the list. Some words are near
    everything, so half of a word's mean cosine with the collection is taken off first. Taking all of it would lose a
    word that is true of every item.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = list(dict.fromkeys(word.strip() for word in words if word.strip()))
        self._phrases: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for number, word in enumerate(self._words):
            if phrase := _without_stop_words(words_in(word)):
                self._phrases[phrase[0]].append((number, phrase))

    def texts(self) -> Sequence[str]:
        return [text.lower() for text in (*self._words, *subjects()[::7])]

    def fit(self, items: Items, text_vectors: Dense) -> Report:
        views = {medium: rows for medium in MEDIA if (rows := model_view(items, medium)) is not None}
        if not text_vectors.size or not any(rows.any() for rows in views.values()):
            raise TooLittleDataError("items with vectors of the semantic signal, and has none")
        self.learned = {"texts": text_vectors}
        for medium, rows in views.items():
            self.learned[medium] = rows.sum(axis=0) / max(int(rows.any(axis=1).sum()), 1) / 2
        return Report()

    def predict(self, items: Items) -> list[list[Guess]]:
        scores = np.zeros((len(items), len(self._words)), np.float32)
        for medium in reversed(MEDIA):  # A picture's scores replace those of the text.
            if (rows := model_view(items, medium)) is not None:
                there = rows.any(axis=1)
                scores[there] = self._scores(rows[there] - self.learned.get(medium, 0))
        return [self._guesses(row, words) for row, words in zip(scores, items.words, strict=True)]

    def _scores(self, rows: Dense) -> Dense:
        listed, assorted = np.hsplit(rows @ self.learned["texts"].T, [len(self._words)])
        deviations = np.maximum(assorted.std(axis=1, keepdims=True), 1e-6)
        return np.asarray((listed - assorted.mean(axis=1, keepdims=True)) / deviations, np.float32)

    def _guesses(self, scores: Dense, words: Sequence[str]) -> list[Guess]:
        said = self._said(_without_stop_words(words))
        likely = np.flatnonzero(scores >= max(LEAST_SCORE, SHARE_OF_BEST * float(scores.max())))
        seen = [n for n in likely[np.argsort(-scores[likely], kind="stable")][:MOST_GUESSES] if n not in said]
        return [Guess(self._words[n], 1.0) for n in sorted(said, key=lambda n: (-scores[n], n))] + [
            Guess(self._words[n], float(1 / (1 + np.exp(LEAST_SCORE - scores[n])))) for n in seen
        ]

    def _said(self, words: list[str]) -> set[int]:
        return {
            number
            for start, word in enumerate(words)
            for number, phrase in self._phrases.get(word, ())
            if words[start : start + len(phrase)] == phrase
        }


def _without_stop_words(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in stop_words("")]
