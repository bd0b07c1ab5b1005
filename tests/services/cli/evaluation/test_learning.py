import numpy as np
import pytest

from crosslens_cli.evaluation.learning.candidates import Candidates
from crosslens_cli.evaluation.learning.cross_validation import learn
from crosslens_cli.evaluation.measures.grades import DEPTH, grades_of

EQUAL = {"semantic": 1.0, "words": 1.0}


def candidates(strengths, queries=60, seed=0):
    """Each signal is noise, plus its strength on the one relevant hit."""
    shares = np.random.default_rng(seed).normal(size=(queries, DEPTH, len(strengths)))
    shares[:, -1] += strengths
    grades = grades_of([[*[""] * (DEPTH - 1), "right"]] * queries, [{"right": 1}] * queries)
    return Candidates(shares, np.zeros((queries, DEPTH)), grades)


@pytest.mark.parametrize("measure", ["ndcg@10", "mean-rank"])
def test_signal_that_is_only_noise_loses_weight(measure):
    learnt = learn(candidates([3, 0]), EQUAL, measure)
    assert learnt.weights["semantic"] == 1 and 0 < learnt.weights["words"] < 0.5
    assert learnt.helps and learnt.gain.low > 0


def test_fitting_noise_shows_no_gain_on_held_out_queries():
    gains = [learn(candidates([0, 0], 20, seed), EQUAL, "map").gain.mean for seed in range(20)]
    assert abs(np.mean(gains)) < 0.01


def test_signal_that_scores_nothing_keeps_its_weight():
    found = candidates([0, 1, 3])
    found.shares[..., 0] = 0
    weights = learn(found, {"silent": 5.0, **EQUAL}, "map").weights
    assert weights["silent"] == 5 and weights["words"] > weights["semantic"]


def test_weights_that_cannot_be_bettered_are_kept():
    learnt = learn(candidates([50, 50]), EQUAL, "map")
    assert learnt.weights == EQUAL and not learnt.helps
