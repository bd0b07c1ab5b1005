"""trec_eval, as the independent check of our measures."""

import pytrec_eval

TREC_NAMES = {
    "map": "map",
    "ndcg@10": "ndcg_cut_10",
    "mrr": "recip_rank",
    **{f"precision@{k}": f"P_{k}" for k in (1, 5, 10, 20)},
    **{f"recall@{k}": f"recall_{k}" for k in (1, 5, 10, 20)},
}


def trec_eval(qrels, run):
    """Each query's measures, from the text of the two files."""
    judged, wanted = pytrec_eval.parse_qrel(qrels.splitlines()), {*TREC_NAMES.values(), "iprec_at_recall"}
    found = pytrec_eval.RelevanceEvaluator(judged, wanted).evaluate(pytrec_eval.parse_run(run.splitlines()))
    return [found[query] for query in judged]
