"""Makes groups out of pairs. Each kind joins the groups of the kind before it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from crosslens.records import lasting_key
from crosslens.v1.duplicates_pb2 import Dismissal
from crosslens_ranking.duplicates.entries import Entry

KINDS = IDENTICAL, EDITED, SIMILAR = "identical", "edited", "similar"

type Links = Mapping[tuple[str, str], str]
"""What two digests' pictures are to each other."""

_REACH = {EDITED: 2, SIMILAR: 1}
"""How many links may lie between a group's centre and a member. Without a limit, a chain would merge an album."""


class Group(NamedTuple):
    kind: str
    entries: list[Entry]
    """The one to keep first."""


class Dismissed:
    """Knows which items must not share a group."""

    def __init__(self, dismissals: Iterable[Dismissal]) -> None:
        self._numbers: dict[str, set[int]] = {}
        self._twins = set[str]()
        for number, dismissal in enumerate(dismissals):
            for key, count in Counter(lasting_key(each.id, each.digest) for each in dismissal.members).items():
                self._numbers.setdefault(key, set()).add(number)
                if count > 1:
                    self._twins.add(key)

    def numbers(self, entries: Iterable[Entry]) -> set[int]:
        return {number for entry in entries for number in self._numbers.get(entry.key, ())}

    def apart(self, first: str, second: str) -> bool:
        """By their keys. Files with the same bytes share one, and are apart only if one dismissal names two of them."""
        if first == second:
            return first in self._twins
        return not self._numbers.get(first, set()).isdisjoint(self._numbers.get(second, ()))

    def split(self, entries: Sequence[Entry]) -> list[list[Entry]]:
        """Those that go with the first, those that go with the first of the rest, and so on."""
        by_key = defaultdict[str, list[Entry]](list)
        for entry in entries:
            by_key[entry.key].append(entry)
        alone = [[entry] for key in by_key.keys() & self._twins for entry in by_key.pop(key)]
        parts: list[tuple[set[int], list[Entry]]] = []
        for same in by_key.values():
            numbers = self.numbers(same[:1])
            if not (part := next((part for part in parts if numbers.isdisjoint(part[0])), None)):
                parts.append(part := (set(), []))
            part[0].update(numbers)
            part[1].extend(same)
        return sorted([*alone, *(sorted(members) for _, members in parts)])


def group(entries: Iterable[Entry], links: Links, dismissed: Dismissed) -> list[Group]:
    by_digest = defaultdict[str, list[Entry]](list)
    for entry in sorted(entries):
        by_digest[entry.digest].append(entry)
    units = [part for same in by_digest.values() for part in (dismissed.split(same) if len(same) > 1 else [same])]
    groups = [Group(IDENTICAL, unit) for unit in units if len(unit) > 1]
    for kind in EDITED, SIMILAR:
        stars = _stars(units, [pair for pair, found in links.items() if found == kind], _REACH[kind], dismissed)
        units = [sorted(entry for unit in star for entry in unit) for star in stars]
        groups += [Group(kind, unit) for unit, star in zip(units, stars, strict=True) if len(star) > 1]
    return sorted(groups, key=lambda each: (KINDS.index(each.kind), -len(each.entries), each.entries[0].id))


def _stars(
    units: Sequence[list[Entry]], pairs: Iterable[tuple[str, str]], reach: int, dismissed: Dismissed
) -> list[list[list[Entry]]]:
    """Star clustering (Aslam et al., 2004): the unit with most links takes those around it, and so on."""
    owners = {entry.digest: number for number, unit in reversed(list(enumerate(units))) for entry in unit}
    around = defaultdict[int, set[int]](set)
    for first, second in pairs:
        if first in owners and second in owners and (a := owners[first]) != (b := owners[second]):
            around[a].add(b)
            around[b].add(a)
    stars, taken = [], set[int]()
    for centre in sorted(around, key=lambda number: (-len(around[number]), number)):
        if centre in taken:
            continue
        taken.add(centre)
        star, numbers = [centre], dismissed.numbers(units[centre])
        for _ in range(reach):
            for other in sorted({each for member in star for each in around[member]} - taken):
                if numbers.isdisjoint(theirs := dismissed.numbers(units[other])):
                    star.append(other)
                    taken.add(other)
                    numbers |= theirs
        stars.append([units[number] for number in star])
    return stars + [[unit] for number, unit in enumerate(units) if number not in taken]
