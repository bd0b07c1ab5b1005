"""The files that `eval` leaves."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from crosslens.errors import InvalidArgumentError
from crosslens_cli.evaluation import trec
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.plot import plot
from crosslens_cli.evaluation.report import Report
from crosslens_cli.evaluation.runs import Run


def make_folder(out: Path) -> None:
    with _writing(out):
        out.mkdir(parents=True, exist_ok=True)


def write_outputs(out: Path, queries: Sequence[Query], runs: Mapping[str, Run], report: Report) -> None:
    files = {f"{name}.run": trec.run_text(name, queries, run) for name, run in runs.items()} | {
        "judged.qrels": trec.qrels_text(queries),
        "precision-recall.svg": plot(report),
        "report.json": json.dumps(asdict(report), indent=2) + "\n",
    }
    with _writing(out):
        for name, text in files.items():
            (out / name).write_text(text, encoding="utf-8")


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidArgumentError(str(out), f"it cannot be written: {error.strerror}. Choose another --out") from None
