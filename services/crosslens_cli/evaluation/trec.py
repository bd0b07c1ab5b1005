"""Writes runs and judgements as trec_eval reads them."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures.grades import DEPTH
from crosslens_cli.evaluation.runs import Run


def run_text(name: str, queries: Sequence[Query], run: Run) -> str:
    """Other tools sort by score and break ties their own way, so the score only counts down with the rank."""
    return "".join(
        f"{_column(query.id)} Q0 {_column(item)} {rank} {DEPTH + 1 - rank} {name}\n"
        for query, items in zip(queries, run, strict=True)
        for rank, item in enumerate(items, 1)
    )


def qrels_text(queries: Sequence[Query]) -> str:
    return "".join(
        f"{_column(query.id)} 0 {_column(item)} {grade}\n"
        for query in queries
        for item, grade in query.relevant.items()
    )


def _column(id: str) -> str:
    """The format has no quoting, so white space is percent-encoded."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), id)
