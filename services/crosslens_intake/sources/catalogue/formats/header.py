"""Finding the header among a table's first rows, and the rows that are no items."""

import re
from collections.abc import Sequence

from crosslens_intake.sources.catalogue.names import field_name, field_names
from crosslens_intake.sources.catalogue.rows import IsKnownName, Place, Remark, quoted
from crosslens_intake.sources.catalogue.values.numbers import read_price

type Cells = Sequence[str]

SAMPLE_ROWS = 100
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt):?", re.IGNORECASE)


class Header:
    def __init__(self, sample: dict[int, list[str]], is_known: IsKnownName) -> None:
        """`sample` holds the first rows that are not empty, by number."""
        rows = list(sample.values())
        place = find_header(rows, is_known)
        self.number, self.cells, self.body = list(sample)[place], rows[place], rows[place + 1 :]
        self.headings = self.cells[: count_columns(self.cells, self.body)]
        self.names = field_names(self.headings)
        self.known = count_known(self.cells, is_known)

    def why_no_item(self, place: Place, cells: list[str]) -> list[Remark] | None:
        """What there is to say of a row that is no item, or None for an item."""
        first = next((text for cell in cells if (text := cell.strip())), "")
        if not first:
            return []
        if place.number < self.number:
            return [Remark(place, "left out, being above the header", ", ".join(filter(None, cells)))]
        if place.number == self.number:
            return [
                Remark(place, f"column {column} has an empty or repeated name, so it is called {quoted(name)}")
                for column, (heading, name) in enumerate(zip(self.headings, self.names, strict=True), 1)
                if name != field_name(heading)
            ]
        if cells[: len(self.headings)] == self.headings:
            return [Remark(place, "left out, being the header again")]
        if _TOTAL.fullmatch(first) and _holds_only_sums(cells):
            return [Remark(place, "left out, being a row of totals")]
        return None


def _holds_only_sums(cells: Cells) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return all(read_price(cell) != (None, None) for cell in filled[1:]) and len(filled) < len(cells)


def find_header(rows: Sequence[Cells], is_known: IsKnownName) -> int:
    """The place of the header, below any title, export details or group names.

    It is the row with the most known names. One known name alone may be an ordinary value, such as the category
    "Photo", so it counts only in a row that is fuller than every row above it.
    """
    best = most_known = fullest = 0
    for place, row in enumerate(rows):
        known, filled = count_known(row, is_known), sum(1 for cell in row if cell.strip())
        # `Title,Spring sale` above a wider table has a known name too.
        is_below_labels = known == most_known > 0 and fullest <= 2 < filled
        if is_below_labels or (known > most_known and (known > 1 or filled > fullest)):
            best, most_known = place, known
        fullest = max(fullest, filled)
    return best


def count_known(row: Cells, is_known: IsKnownName) -> int:
    return sum(map(is_known, {cell for cell in row if cell.strip()}))


def count_columns(header: Cells, body: Sequence[Cells]) -> int:
    """Unnamed columns at the end count when most rows fill them. Otherwise they only hold what long rows spill."""
    width = len(header)
    while width > 1 and not header[width - 1].strip():
        if 2 * sum(1 for row in body if len(row) >= width and row[width - 1].strip()) > len(body):
            break
        width -= 1
    return width
