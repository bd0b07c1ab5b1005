"""Reads a palette such as `navy`, `#c33 70%, white 30%` or `rgb(200, 40, 40); light blue`."""

import re

from PIL import ImageColor

from crosslens import limits
from crosslens.errors import InvalidArgumentError

type Colour = tuple[int, int, int]

_ENTRY = re.compile(r"(?:[^,;(]|\([^()]*\))+")
_SHARE = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d+)?)%$")


def parse_palette(text: str, field: str) -> tuple[list[Colour], list[float]]:
    """The colours, and shares that sum to 1. Those without a share divide what the others leave."""
    entries = [entry.strip() for entry in _ENTRY.findall(text) if entry.strip()]
    if not 0 < len(entries) <= limits.COLOURS:
        raise InvalidArgumentError(field, f"give from 1 to {limits.COLOURS} colours, with commas between them")
    found = [_SHARE.search(entry) for entry in entries]
    colours = [
        _colour(entry[: share.start()] if share else entry, field) for entry, share in zip(entries, found, strict=True)
    ]
    given = [float(share[1]) for share in found if share]
    rest = (100 - sum(given)) / max(len(entries) - len(given), 1)
    shares = [float(share[1]) if share else rest for share in found]
    if max(shares) > 100:
        raise InvalidArgumentError(field, "a share is at most 100%")
    if min(shares) <= 0:
        raise InvalidArgumentError(field, "the shares leave nothing for one of the colours")
    return colours, [share / sum(shares) for share in shares]


def _colour(text: str, field: str) -> Colour:
    name = re.sub(r"[\s:=-]", "", text)
    try:
        red, green, blue, *_ = ImageColor.getrgb(f"#{name}" if re.fullmatch(r"[0-9a-fA-F]{6}", name) else name)
    except ValueError:
        raise InvalidArgumentError(
            field, f'"{text.strip()}" is not a colour; write a CSS name such as navy, or a code such as #ff8800'
        ) from None
    return min(red, 255), min(green, 255), min(blue, 255)
