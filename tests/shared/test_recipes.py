import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslens.errors import FailedPreconditionError, InvalidArgumentError
from crosslens.internal.v1.records_pb2 import SignalVersion
from crosslens.methods.table import STAGES
from crosslens.palettes import parse_palette
from crosslens.signals.presets import PRESETS
from crosslens.signals.recipes import signal_of, spell_out
from crosslens.signals.stored import signal_at


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("hog", "hog cosine"),
        ("hog manhattan", "hog manhattan"),
        ("denoise hog", "denoise hog cosine"),
        ("VLAD pq:16", "rootsift kmeans vlad pq"),
        ("Color_Histogram", "colour-histogram hellinger"),
        ("semantic itq", "picture-embedding itq"),
        ("semantic int8", "semantic int8"),
    ],
)
def test_preset_stands_for_its_stages(given, names):
    assert [stage.partition(":")[0] for stage in spell_out([given])] == names.split()


def test_settings_keep_every_argument():
    assert spell_out(["orb:side=320 kmeans:8 bow"])[:2] == (
        "orb:keypoints=1000:side=320",
        "kmeans:size=8:start=computed",
    )


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("", "from 1 to 16 stages"),
        ("rootsift kmeens", 'did you mean "kmeans"'),
        ("rootsift", "gives descriptors, so go on with"),
        ("rootsift vlad", '"vlad" cannot follow "rootsift"'),
        ("kmeans vlad", 'cannot begin with "kmeans"'),
        ("rootsift kmeans:0 vlad", "a whole number from 2 to 8192"),
        ("hog minkowski:nan", "a number from 1 to 16"),
        ("rootsift kmeans:k=3 vlad", "takes size and start"),
        ("hog pq manhattan", "has to be the last"),
        ("rootsift pca vote-matching", 'leave out "pca"'),
        ("words pq", "takes no other stages"),
    ],
)
def test_senseless_stages_are_refused_with_the_cause(given, said):
    with pytest.raises(ValueError, match=said):
        spell_out([given])


@given(st.lists(st.sampled_from([*STAGES, *PRESETS, "pq:8", "pca:", ":", "lda:=", "denoise"]), max_size=4))
def test_any_list_is_refused_or_keeps_its_meaning_when_it_is_given_again(words):
    try:
        stages = spell_out(words)
    except ValueError:
        return
    assert spell_out(stages) == stages and signal_of(stages).extractions


@pytest.mark.parametrize(
    ("text", "colours", "shares"),
    [
        ("Navy", [(0, 0, 128)], [1]),
        ("#c33 70%, white", [(204, 51, 51), (255, 255, 255)], [0.7, 0.3]),
        ("rgb(1, 2, 3); light blue;", [(1, 2, 3), (173, 216, 230)], [0.5, 0.5]),
        ("ff8800 10%, hsl(0, 0%, 0%) 30%", [(255, 136, 0), (0, 0, 0)], [0.25, 0.75]),
    ],
)
def test_palette_is_read_as_people_write_it(text, colours, shares):
    assert parse_palette(text, "colour") == (colours, pytest.approx(shares))


@given(st.text("red#0f %,;()1.", max_size=20))
def test_any_palette_is_refused_or_sums_to_one(text):
    try:
        colours, shares = parse_palette(text, "colour")
    except InvalidArgumentError:
        return
    assert len(colours) == len(shares) and sum(shares) == pytest.approx(1) and min(shares) > 0


def test_stored_signal_of_an_unknown_stage_says_what_to_do():
    with pytest.raises(FailedPreconditionError, match=r'"sharpness euclidean".*signals remove'):
        signal_at(SignalVersion(stages=["sharpness", "euclidean"]))
