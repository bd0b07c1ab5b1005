"""Reads judgements in TREC's form: `QUERY 0 ITEM GRADE`."""

import re
from collections import defaultdict
from pathlib import Path

from crosslens.errors import InvalidArgumentError
from crosslens.names import check_item_id
from crosslens_cli.evaluation.judged.lines import lines_of

_GRADE = re.compile(r"([-+]?[0-9]{1,9})(?:\.0*)?")


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """Each query's grades, by item."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for place, line in lines_of(path):
        columns = _columns(line)
        if len(columns) != 4 or not (grade := _GRADE.fullmatch(columns[3])):
            raise InvalidArgumentError(place, 'it is not QUERY 0 ITEM GRADE with a whole grade, as in "q1 0 sku-42 1"')
        query, item = columns[0], check_item_id(columns[2], place)
        if grades[query].setdefault(item, int(grade[1])) != int(grade[1]):
            raise InvalidArgumentError(place, f'"{item}" already has another grade for "{query}"; keep one')
    return dict(grades)


def _columns(line: str) -> list[str]:
    """An item's id may hold spaces. Between tabs, so may a query's."""
    if line.count("\t") == 3:
        return [column.strip() for column in line.split("\t")]
    *first, rest = line.split(maxsplit=2)
    return [*first, *rest.rsplit(maxsplit=1)]
