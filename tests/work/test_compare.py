import random

import numpy as np
import pytest

import anatomy
from anatomy.work.compare import compare, counterpart
from anatomy.work.diff import changed_span, hunks, moved

MODEL = anatomy.load("japanese-mini")
RUN = MODEL.run("私は猫が好き")


def entries(run):
    return [run.entry(name) for name in run.steps]


def test_the_difference_is_after_minus_before_on_a_scale_that_holds_all_three():
    edited = MODEL.edited(MODEL.source.replace(" / d_k**0.5", "")).run("私は猫が好き")
    grids = compare(RUN.grid("scores", (0,)), edited.grid("scores", (0,)))
    np.testing.assert_allclose(grids[2].values, RUN["scores"][0] * (8**0.5 - 1))
    assert len({grid.scale for grid in grids}) == 1
    assert grids[2].scale.limit >= grids[2].values.max()


def test_sentences_of_two_lengths_compare_where_both_have_words_and_name_both():
    short = MODEL.run("私は本")
    before, after, difference = compare(short.grid("X"), RUN.grid("X"))
    assert (len(before.values), len(after.values)) == (3, 5)
    assert difference.row_labels == ("私", "は", "本→猫")
    np.testing.assert_array_equal(difference.values, RUN["X"][:3] - short["X"])


def test_a_cell_that_is_masked_in_both_has_not_changed():
    mask = anatomy.load("induction")
    grid = mask.run(mask.preset.sentences[0]).grid("mask")
    assert np.isinf(grid.values).any() and not compare(grid, grid)[2].values.any()


def test_a_head_that_the_baseline_lacks_has_no_counterpart():
    one_head = entries(anatomy.load("japanese-mini-one-head").run("私は猫"))
    assert counterpart(RUN.grid("attn", (0,)), one_head).name == "encoder.0.attn"
    assert counterpart(RUN.grid("attn", (1,)), one_head) is None


def test_an_encoder_compares_with_a_decoder():
    decoder = anatomy.load("induction")
    baseline = entries(decoder.run(decoder.preset.sentences[0]))
    assert counterpart(RUN.grid("attn", (0,)), baseline).name == "decoder.0.attn"


@pytest.mark.parametrize("seed", range(20))
def test_a_diff_shows_every_line_that_is_new(seed):
    rng = random.Random(seed)
    old, new = ("\n".join(rng.choices("abcdefgh", k=rng.randrange(12))) for _ in range(2))
    added = {line.text for hunk in hunks(old, new) for line in hunk if line.kind == "added"}
    assert set(new.split()) - set(old.split()) <= added
    start, stop, insert = changed_span(old, new)
    assert old[:start] + insert + old[stop:] == new


def test_a_line_is_followed_through_insertions_changes_and_deletions():
    old, new = "a\nb\nc\nd\ne", "new\na\nB\nc\ne"
    assert [moved(old, new, line) for line in range(1, 6)] == [2, 3, 4, None, 5]
