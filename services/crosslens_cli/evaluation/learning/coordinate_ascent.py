"""Coordinate ascent, which suits ranking measures because it needs no gradient."""

from collections.abc import Callable, Sequence

type Weights = tuple[float, ...]

# From 1/32 to 32. None is 0, which would also stop a signal from making hits confident.
_STEPS = [float(f"{2 ** (half / 2):.2g}") for half in sorted(range(-10, 11), key=abs)]
_LEAST_GAIN = 1e-9


def coordinate_ascent(objective: Callable[[Weights], float], start: Weights, free: Sequence[int]) -> Weights:
    """Sets one of the `free` weights at a time to its best step, until none helps. Of equal steps, the nearest to 1."""
    best, before = start, None
    while best != before:
        before = best
        for n in free:
            for step in _STEPS:
                tried = (*best[:n], step, *best[n + 1 :])
                if objective(tried) > objective(best) + _LEAST_GAIN:
                    best = tried
    return best
