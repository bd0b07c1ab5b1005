"""What the default model's cosines are like, by the media of the two things compared."""

from dataclasses import dataclass

from crosslens.inference.models import is_default
from crosslens.signals.signal import Medium

USUAL_HUBNESS = 0.07
_PER_WORD, _MOST_WORDS = 0.005, 6


@dataclass(frozen=True)
class Unrelated:
    """The cosine between things that have nothing to do with each other."""

    mean: float
    deviation: float
    beyond: float
    """What it seldom reaches, even for the best of a thousand."""


_UNRELATED = {
    frozenset({"picture"}): Unrelated(0.50, 0.07, 0.78),
    frozenset({"text"}): Unrelated(0.70, 0.15, 0.92),
    frozenset({"picture", "text"}): Unrelated(0.00, 0.035, 0.10),
}


def unrelated(model: str, one: Medium, other: Medium) -> Unrelated | None:
    return _UNRELATED[frozenset({one, other})] if is_default(model) else None


def bar_for_pictures(text: str) -> float:
    """The cosine above which a picture shows the text. A longer text comes closer to some picture by chance."""
    words = sum(len(word) > 2 for word in text.split())
    return _UNRELATED[frozenset({"picture", "text"})].beyond + _PER_WORD * min(max(words - 1, 0), _MOST_WORDS)
