"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from pathlib import Path

from crosslens_intake.sources.catalogue.formats.json_values import decode, object_row
from crosslens_intake.sources.catalogue.formats.lines import read_lines
from crosslens_intake.sources.catalogue.rows import BadRowError, IsKnownName, Piece, Place, origin, refusal
from crosslens_intake.sources.findings import Unreadable


def read_jsonl(path: Path, _: IsKnownName) -> Iterator[Piece]:
    lines = ((number, text) for number, line in enumerate(read_lines(path), 1) if (text := line.strip("\ufeff \t\n")))
    for count, (number, line) in enumerate(lines):
        if count == 0 and (line.startswith("[") or line == "{"):
            raise refusal(path, "this is one JSON document, not one object a line; rename it to end in .json")
        place = Place(number)
        try:
            yield object_row(place, decode(line.removesuffix(",")))
        except json.JSONDecodeError as error:
            reason = f"not valid JSON at character {error.pos + 1} ({error.msg}); mend the line"
            yield Unreadable(origin(path, place), reason)
        except BadRowError as error:
            yield Unreadable(origin(path, place), str(error))
