"""A report, as a person reads it."""

import textwrap

from crosslens_cli.evaluation.measures import MEASURES
from crosslens_cli.evaluation.measures.grades import DEPTH
from crosslens_cli.evaluation.report import Report
from crosslens_cli.terminal import show, show_table


def show_report(report: Report) -> None:
    show(f'Queries: {report.queries:,}, on "{report.collection}". In brackets: 95% confidence intervals.')
    for name, scored in report.rankings.items():
        if not scored.answered:
            show(f"{name} cannot score these queries, or finds nothing for them.")
        elif unanswered := report.queries - scored.answered:
            show(f"{name} finds nothing for {unanswered:,} of them, which count as missed.")
    if any(scored.answered for scored in report.rankings.values()):
        _show_measures(report)
        _show_worst(report)


def _show_measures(report: Report) -> None:
    columns = {"measure": list(MEASURES)}
    for name, scored in report.rankings.items():
        if scored.answered:
            columns[name] = [scored.measures[measure].text() for measure in MEASURES]
    if compared := report.fused_against_best.values():
        columns["fused less the best signal"] = [f"{each.difference.text('+')} {each.best_signal}" for each in compared]
    show("")
    show_table([list(columns), *zip(*columns.values(), strict=True)])


def _show_worst(report: Report) -> None:
    rows = [
        (
            weak.id,
            f"{weak.ndcg:.3f}",
            weak.first_relevant_rank or f">{DEPTH}",
            weak.first_hit or "(none)",
            textwrap.shorten(weak.query, 60, placeholder="..."),
        )
        for weak in report.worst
    ]
    if rows:
        show("")
        show_table([("worst queries", "ndcg@10", "first relevant", "first hit", "query"), *rows])
