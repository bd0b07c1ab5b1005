"""Figures against the number of items, as an SVG of small panels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_COLUMNS, _PANEL_WIDTH, _PANEL_HEIGHT = 3, 330, 260
_LEFT, _TOP, _WIDTH, _HEIGHT = 55, 55, 240, 160
_COLOURS = ("#0072b2", "#d55e00")
_FONT = 'font-family="sans-serif" font-size="12"'
_TICKS = 4


class Panel(NamedTuple):
    title: str
    curves: Mapping[str, Sequence[float]]


def plot(sizes: Sequence[int], panels: Sequence[Panel]) -> str:
    width, height = _COLUMNS * _PANEL_WIDTH, math.ceil(len(panels) / _COLUMNS) * _PANEL_HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {_FONT}>',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for number, panel in enumerate(panels):
        row, column = divmod(number, _COLUMNS)
        corner = f"{column * _PANEL_WIDTH + _LEFT} {row * _PANEL_HEIGHT + _TOP}"
        lines += [f'<g transform="translate({corner})">', *_panel(sizes, panel), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _panel(sizes: Sequence[int], panel: Panel) -> Iterator[str]:
    """Sizes are on a logarithmic axis, and values start from zero."""
    low, high = math.floor(math.log10(sizes[0])), math.ceil(math.log10(sizes[-1] * 0.999))
    step = _round_up(max(max(values) for values in panel.curves.values()) / _TICKS)

    def x(size: int) -> float:
        return round(_WIDTH * (math.log10(size) - low) / max(high - low, 1), 1)

    def y(value: float) -> float:
        return round(_HEIGHT * (1 - value / step / _TICKS), 1)

    yield f'<text y="-32" font-size="14" font-weight="bold">{panel.title}</text>'
    yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT + 34}" text-anchor="middle">items</text>'
    for size in (10**power for power in range(low, high + 1)):
        yield f'<text x="{x(size)}" y="{_HEIGHT + 18}" text-anchor="middle">{size:,}</text>'
    for value in (tick * step for tick in range(_TICKS + 1)):
        yield f'<path d="M0 {y(value)}h{_WIDTH}" stroke="#ddd"/>'
        yield f'<text x="-8" y="{y(value) + 4}" text-anchor="end">{value:,g}</text>'
    for number, (name, values) in enumerate(panel.curves.items()):
        colour, points = _COLOURS[number], list(zip(map(x, sizes), map(y, values), strict=True))
        path = " ".join(f"{across},{down}" for across, down in points)
        yield f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{across}" cy="{down}" r="3" fill="{colour}"/>' for across, down in points)
        yield f'<text x="{80 * number}" y="-13" fill="{colour}">{name}</text>'


def _round_up(step: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(step, 0.01)))
    return next(unit * times for times in (1, 2, 2.5, 5, 10) if unit * times >= step)
