"""The precision-recall plot, as an SVG that needs no other file."""

from collections.abc import Iterator
from html import escape
from itertools import cycle

from crosslens_cli.evaluation.measures.grades import DEPTH
from crosslens_cli.evaluation.measures.precision_recall import RECALL_LEVELS
from crosslens_cli.evaluation.report import Report
from crosslens_cli.evaluation.runs import FUSED

_LEFT, _TOP, _WIDTH, _HEIGHT = 70, 50, 480, 340
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # Safe for colour-blind readers.


def plot(report: Report) -> str:
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 450" font-family="sans-serif" font-size="13">',
            '<rect width="760" height="450" fill="white"/>',
            _text(_LEFT, 30, f"{report.collection}: {report.queries:,} queries, first {DEPTH} hits", 'font-size="16"'),
            *_axes(),
            *_curves(report),
            "</svg>\n",
        ]
    )


def _axes() -> Iterator[str]:
    for tick in RECALL_LEVELS[::2]:
        x, y = _at(tick, tick)
        yield f'<path d="M{x} {_TOP}v{_HEIGHT} M{_LEFT} {y}h{_WIDTH}" stroke="#ddd"/>'
        yield _text(x, _TOP + _HEIGHT + 20, f"{tick:.1f}", 'text-anchor="middle"')
        yield _text(_LEFT - 8, y + 4, f"{tick:.1f}", 'text-anchor="end"')
    x, y = _at(0.5, 0.5)
    yield _text(x, _TOP + _HEIGHT + 44, "recall", 'text-anchor="middle"')
    yield _text(24, y, "interpolated precision", f'text-anchor="middle" transform="rotate(-90 24 {y})"')


def _curves(report: Report) -> Iterator[str]:
    drawn = {name: scored for name, scored in report.rankings.items() if scored.answered}
    for row, ((name, scored), colour) in enumerate(zip(drawn.items(), cycle(_COLOURS))):
        # Dashes let a signal show through where the fused curve lies on it.
        pen = 'stroke="black" stroke-dasharray="7 4"' if name == FUSED else f'stroke="{colour}"'
        points = " ".join(f"{x},{y}" for x, y in map(_at, RECALL_LEVELS, scored.precision_recall, strict=True))
        x, y = _LEFT + _WIDTH + 16, _TOP + 10 + 22 * row
        yield f'<path d="M{points} M{x} {y}h26" fill="none" stroke-width="2.5" {pen}/>'
        yield _text(x + 32, y + 4, f"{name}, mAP {scored.measures['map'].mean:.3f}")


def _at(recall: float, precision: float) -> tuple[float, float]:
    return round(_LEFT + recall * _WIDTH, 1), round(_TOP + (1 - precision) * _HEIGHT, 1)


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(text)}</text>'
