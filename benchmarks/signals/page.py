"""Writes the figures as a page and a plot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tests.product import ROOT


class Row(NamedTuple):
    name: str
    alone: dict[str, float | None]
    fused: dict[str, float]
    picture_ms: float
    searched_bytes: int | None
    disk_bytes: int | None
    training_seconds: float
    search_ms: float


class Start(NamedTuple):
    size: int
    start: str
    iterations: int
    seconds: float
    quality: float


def write_page(
    rows: Sequence[Row],
    together: Mapping[tuple[str, ...], Mapping[str, float]],
    starts: Sequence[Start],
    texts: Mapping[str, tuple[float, float]],
) -> None:
    _plot([row for row in rows if row.searched_bytes])
    quality = [(f"`{row.name}`", *map(_figure, (*row.alone.values(), *row.fused.values()))) for row in rows]
    quality += [
        (" and ".join(f"`{n}`" for n in names), "", "", *map(_figure, found.values()))
        for names, found in together.items()
    ]
    costs = [
        (
            f"`{row.name}`",
            f"{row.picture_ms:.1f}",
            _figure(row.training_seconds or None, ".0f"),
            f"{row.search_ms:.0f}",
            _figure(row.searched_bytes, ","),
            _figure(row.disk_bytes, ","),
        )
        for row in rows
    ]
    by_text = ((f"`{name}`", *map(_figure, found)) for name, found in texts.items())
    started = ((s.size, s.start, s.iterations, f"{s.seconds:.1f}", _figure(s.quality)) for s in starts)
    page = f"""# The signals compared

`make bench ARGS=signals` writes this page. [Signals](searching/signals.md) says what each is, and
[Benchmarks](benchmarks.md) describes the machine and the data.

![Each signal's mAP on scenes against its bytes](signal-figures.svg)

## Quality

Searches by a stored item, through the public API, as `crosslens eval` makes them: mAP on `scenes` (the same place) and
precision@20 on `categories` (the same kind of thing). Each signal is trained on the set that it searches, and has its
default weight. The weights and the methods' constants were chosen on these sets, so expect a little less on others.

{_table(("signal", "`scenes`", "`categories`", "`scenes`, with `semantic`", "`categories`, with `semantic`"), quality)}

On `products`, by text, in nDCG@10:

{_table(("signal", "alone", "with the defaults"), by_text)}

## Time and bytes

On `scenes`, whose pictures have 400 × 300 pixels. The time for a picture is that of one core, from decoded pixels to
its vector. Training includes making the sample's features, except SIFT's, which were cached.

{_table(("signal", "ms a picture", "seconds to train", "ms a search", "bytes searched", "bytes on disk"), costs)}

## Starting centroids

`kmeans` on the RootSIFT descriptors of `scenes`, followed by `vlad` for 64 centroids and by `bow tf-idf` for 256. The
time is that of the whole training.

{_table(("centroids", "start", "iterations", "seconds", "mAP"), started)}
"""
    (ROOT / "docs/signal-figures.md").write_text(page, encoding="utf-8")


def _figure(value: float | None, style: str = ".3f") -> str:
    return "" if value is None else format(value, style)


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _plot(rows: Sequence[Row]) -> None:
    from adjustText import adjust_text
    from matplotlib import pyplot, rc_context

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "crosslens", "font.size": 9}):
        figure, axes = pyplot.subplots(figsize=(10, 7), layout="constrained")
        sizes, quality = [row.searched_bytes for row in rows], [row.alone["scenes"] for row in rows]
        dots = axes.scatter(sizes, quality, c=[row.picture_ms for row in rows], norm="log", cmap="viridis")
        axes.set(xscale="log", xlabel="bytes searched for each picture", ylabel="mAP on scenes", xlim=(15, 60_000))
        axes.grid(color="#eee")
        axes.set_axisbelow(True)
        figure.colorbar(dots, label="ms a picture")
        labels = [axes.text(x, y, row.name) for x, y, row in zip(sizes, quality, rows, strict=True)]
        adjust_text(labels, arrowprops={"arrowstyle": "-", "color": "#999", "linewidth": 0.5})
        figure.savefig(ROOT / "docs/signal-figures.svg", metadata={"Date": None})
