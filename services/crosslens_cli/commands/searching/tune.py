"""crosslens tune"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crosslens.client import Tuning
from crosslens.errors import InvalidArgumentError
from crosslens_cli.arguments import options
from crosslens_cli.evaluation.options import check_target, judged
from crosslens_cli.session import open_session
from crosslens_cli.terminal import show, show_table

if TYPE_CHECKING:
    from crosslens_cli.evaluation.learning.cross_validation import Learnt

_LEAST_QUERIES = 10


@click.command()
@judged
@click.option("--measure", default="ndcg@10", show_default=True, metavar="NAME", help="Any measure that eval reports.")
@click.option("--dry-run", is_flag=True, help="Report the gain, and save nothing.")
@options.as_json
@options.server
def tune(
    folder: Path,
    collection: str | None,
    items: Path | None,
    sample: int | None,
    measure: str,
    dry_run: bool,
    as_json: bool,
    server: str | None,
) -> None:
    """Learn the signals' weights from judged queries.

    FOLDER is as for eval. The weights are saved only if they gain on queries that they were not learnt from.
    """
    # Imported here, so that `crosslens --help` starts without NumPy.
    from crosslens_cli.evaluation.judged.folder import answerable, read_folder
    from crosslens_cli.evaluation.judged.items import ingest_items
    from crosslens_cli.evaluation.learning.candidates import collect_candidates
    from crosslens_cli.evaluation.learning.cross_validation import learn
    from crosslens_cli.evaluation.measures import MEASURES

    check_target(collection, items)
    if (measure := measure.lower()) not in MEASURES:
        raise click.BadParameter(f'"{measure}" is not one of {", ".join(MEASURES)}', param_hint="--measure")
    queries = read_folder(folder, sample)
    with open_session(server) as session:
        name = collection or ingest_items(session, folder, items)
        target, described = session.client.collection(name), session.client.get_collection(name)
        queries = answerable(target, queries)
        if len(queries) < _LEAST_QUERIES:
            raise InvalidArgumentError(
                str(folder), f"cross-validation needs {_LEAST_QUERIES} judged queries or more, and has {len(queries)}"
            )
        current = {signal: described.tuning.weights.get(signal, 1.0) for signal in described.signals}
        learnt = learn(collect_candidates(target, queries, list(current)), current, measure)
        if saved := learnt.helps and not dry_run:
            target.tune(Tuning(weights=learnt.weights))
    if as_json:
        click.echo(json.dumps({"collection": name, **asdict(learnt), "saved": saved}))
    else:
        _show(learnt)
        show(_outcome(name, learnt, saved))


def _show(learnt: Learnt) -> None:
    show_table(
        [
            ("", f"{learnt.measure}, {learnt.queries:,} queries", "weights"),
            ("before", f"{learnt.before:.3f}", _spell(learnt.previous_weights)),
            ("learnt", f"{learnt.cross_validated:.3f}, cross-validated", _spell(learnt.weights)),
        ]
    )
    show(f"Gain, with its 95% confidence interval: {learnt.gain.text('+')}")
    if learnt.helps and learnt.gain.low <= 0:
        show("The interval includes 0, so the gain may be chance. More judged queries would tell.")


def _outcome(name: str, learnt: Learnt, saved: bool) -> str:
    if saved:
        return f'Saved for searches of "{name}". crosslens collections tune {name} --weight SIGNAL=N sets others.'
    if learnt.helps:
        return "Nothing was saved. Run this without --dry-run to save the weights."
    return f'Nothing was saved: no weights did better on held-out queries than those that "{name}" has.'


def _spell(weights: Mapping[str, float]) -> str:
    return ", ".join(f"{signal}={weight:g}" for signal, weight in weights.items())
