"""Finding the header among a table's first rows."""

from collections.abc import Sequence

from crosslens_intake.sources.catalogue.rows import IsKnownName

Cells = Sequence[str]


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
