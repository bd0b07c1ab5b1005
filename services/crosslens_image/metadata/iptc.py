"""IPTC's Information Interchange Model, version 4."""

import struct
from collections import defaultdict

from crosslens_image.metadata import facts

_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"
_NAME, _KEYWORDS, _DATE, _TIME, _CITY, _STATE, _COUNTRY, _HEADLINE, _CAPTION = 5, 25, 55, 60, 90, 95, 101, 105, 120


def read(block: bytes) -> facts.Facts:
    sets = _data_sets(block)
    encoding = "utf-8" if _UTF8 in sets[_CHARACTER_SET] else "cp1252"

    def texts(number: int) -> list[str]:
        return [value.decode(encoding, "replace") for value in sets[2, number]]

    def first(number: int) -> str:
        return facts.line("".join(texts(number)[:1]))

    return facts.Facts(
        taken=facts.local_time(f"{first(_DATE)}T{first(_TIME)}"),
        title=facts.caption(first(_NAME), first(_HEADLINE)),
        description=facts.caption(*texts(_CAPTION)),
        keywords=facts.names(texts(_KEYWORDS)),
        town=first(_CITY),
        region=first(_STATE),
        country=first(_COUNTRY),
    )


def _data_sets(block: bytes) -> defaultdict[tuple[int, int], list[bytes]]:
    sets, at = defaultdict(list), 0
    for _ in range(16 * facts.LIST_ENTRIES):
        if at + 5 > len(block) or block[at] != 0x1C:
            break
        record, number, length = struct.unpack_from(">BBH", block, at + 1)
        at += 5
        if length & 0x8000:  # The rest is the length of the length.
            start, at = at, at + (length & 0x7FFF)
            length = int.from_bytes(block[start:at])
        sets[record, number].append(block[at : at + length])
        at += length
    return sets
