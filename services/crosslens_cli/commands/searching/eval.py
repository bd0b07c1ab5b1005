"""crosslens eval"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from crosslens.errors import InvalidArgumentError
from crosslens_cli.arguments import options
from crosslens_cli.evaluation.options import check_target, judged
from crosslens_cli.session import open_session
from crosslens_cli.terminal import say


@click.command("eval")
@judged
@options.signals("Measure and fuse only these signals.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Where the runs and the plot go.  [default: eval-COLLECTION]",
)
@options.as_json
@options.server
def evaluate(
    folder: Path,
    collection: str | None,
    items: Path | None,
    sample: int | None,
    signals: list[str],
    out: Path | None,
    as_json: bool,
    server: str | None,
) -> None:
    """Measure ranking on judged queries, for each signal and fused.

    FOLDER holds queries.jsonl and qrels.txt. Without -c, its items.csv is ingested into a collection named after it.
    """
    # Imported here, so that `crosslens --help` starts without NumPy.
    from crosslens_cli.evaluation.judged.folder import answerable, read_folder
    from crosslens_cli.evaluation.judged.items import ingest_items
    from crosslens_cli.evaluation.outputs import make_folder, write_outputs
    from crosslens_cli.evaluation.report import report_on
    from crosslens_cli.evaluation.runs import collect_runs
    from crosslens_cli.evaluation.tables import show_report

    check_target(collection, items)
    queries = read_folder(folder, sample)
    with open_session(server) as session:
        name = collection or ingest_items(session, folder, items, signals)
        target, available = session.client.collection(name), session.client.get_collection(name).signals
        if lacking := [signal for signal in signals if signal not in available]:
            raise InvalidArgumentError("signals", f'"{name}" lacks "{lacking[0]}"; it has {", ".join(available)}')
        queries = answerable(target, queries)
        out = out or Path(f"eval-{name}")
        make_folder(out)
        runs = collect_runs(target, queries, list(dict.fromkeys(signals or available)))
    report = report_on(name, queries, runs)
    write_outputs(out, queries, runs, report)
    if as_json:
        click.echo(json.dumps(asdict(report)))
    else:
        show_report(report)
    say(f"The runs, the report and the precision-recall plot are in {out}")
