"""Field names from column headings."""

from collections.abc import Container, Iterable

from crosslens_intake.sources.catalogue.values.text import tidy

_FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def field_name(heading: str) -> str:
    return "_".join(tidy(heading).translate(_FROM_FULL_WIDTH).lower().split())


def field_names(headings: Iterable[str]) -> tuple[str, ...]:
    """A distinct name for each heading: `column_3` for an empty one, `colour_2` for a second `colour`."""
    wanted = [field_name(heading) or f"column_{place}" for place, heading in enumerate(headings, 1)]
    taken = set(wanted)
    names: dict[str, None] = {}
    for name in wanted:
        distinct = unused_name(name, taken) if name in names else name
        taken.add(distinct)
        names[distinct] = None
    return tuple(names)


def unused_name(name: str, taken: Container[str]) -> str:
    number = 2
    while f"{name}_{number}" in taken:
        number += 1
    return f"{name}_{number}"
