from urllib.parse import unquote

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from crosslens_cli.evaluation import trec
from crosslens_cli.evaluation.bootstrap import estimate
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures import MEASURES
from crosslens_cli.evaluation.measures.grades import DEPTH, grades_of
from crosslens_cli.evaluation.measures.precision_recall import RECALL_LEVELS, precision_recall
from crosslens_cli.evaluation.report import report_on
from tests.trec import TREC_NAMES, trec_eval

ITEMS = [f"item {n}" for n in range(130)]
rankings = st.tuples(st.permutations(ITEMS), st.integers(1, DEPTH)).map(lambda pair: pair[0][: pair[1]])
judgements = st.dictionaries(st.sampled_from(ITEMS), st.integers(1, 4), min_size=1, max_size=120)


@given(st.lists(st.tuples(rankings, judgements), min_size=1, max_size=3))
def test_measures_agree_with_trec_eval(cases):
    run, relevant = zip(*cases, strict=True)
    queries = [Query(f"query {n}", relevant=each) for n, each in enumerate(relevant)]
    theirs = trec_eval(trec.qrels_text(queries), trec.run_text("fused", queries, run))
    grades = grades_of(run, relevant)
    for ours, name in TREC_NAMES.items():
        assert MEASURES[ours](grades) == pytest.approx([each[name] for each in theirs]), ours
    ranks = [1 / each["recip_rank"] if each["recip_rank"] else DEPTH + 1 for each in theirs]
    assert MEASURES["mean-rank"](grades) == pytest.approx(ranks)
    assert MEASURES.keys() == {*TREC_NAMES, "mean-rank"}


@given(rankings, st.permutations(ITEMS), st.sampled_from([10, 20, 50]))
def test_curve_agrees_with_trec_eval_where_recall_levels_are_whole_items(ranking, items, count):
    query = Query("q", relevant=dict.fromkeys(items[:count], 1))
    [theirs] = trec_eval(trec.qrels_text([query]), trec.run_text("fused", [query], [ranking]))
    expected = [theirs[f"iprec_at_recall_{level:.2f}"] for level in RECALL_LEVELS]
    assert precision_recall(grades_of([ranking], [query.relevant])) == pytest.approx(expected)


@given(st.lists(st.text(min_size=1) | st.sampled_from(["a b", "a%20b", "a\u00a0b"]), unique=True, min_size=1))
def test_any_ids_survive_a_run_file_in_order(items):
    [scores] = pytrec_eval.parse_run(trec.run_text("fused", [Query("a query")], [items]).splitlines()).values()
    assert len(set(scores.values())) == len(items)
    assert [unquote(item) for item in sorted(scores, key=scores.get, reverse=True)] == items


def test_interval_is_repeatable_and_matches_the_normal_one_on_many_queries():
    values = np.random.default_rng(1).random(400)
    found, half = estimate(values), 1.96 * values.std() / 20
    assert (found.low, found.high) == pytest.approx((values.mean() - half, values.mean() + half), abs=half / 10)
    assert estimate(values) == found


def test_fused_is_compared_with_the_best_signal_query_by_query():
    queries = [Query(str(n), relevant={"right": 1}) for n in range(20)]

    def at(offset):
        return [[*ITEMS[: n + offset], "right"] for n in range(20)]

    report = report_on("shop", queries, {"semantic": at(1), "words": at(5), "other": [[]] * 20, "fused": at(0)})
    compared = report.fused_against_best["mean-rank"]
    assert (compared.best_signal, compared.difference.low, compared.difference.high) == ("semantic", -1, -1)
    assert (report.rankings["other"].answered, report.rankings["other"].measures) == (0, {})
    assert [weak.first_relevant_rank for weak in report.worst] == list(range(20, 10, -1))
