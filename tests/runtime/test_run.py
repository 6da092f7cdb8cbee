"""The public contract of a model and its runs."""

import gc
import re
import weakref

import numpy as np
import pytest

import anatomy
from anatomy.core.paths import ROOT
from anatomy.core.types import Cell, Sampling, WeightEdit, Window
from anatomy.presets.library import names
from anatomy.runtime import execution
from anatomy.runtime.model import Model

MODEL = anatomy.load("japanese-mini")
RUN = MODEL.run("これは美しい花です")


def test_a_run_has_its_tokens_steps_and_output():
    assert RUN.tokens == ["これ", "は", "美しい", "花", "です"]
    assert RUN.steps[2:5] == ["encoder.X", "encoder.0.Q", "encoder.0.K"]
    assert RUN["attn"][0, 0, 3] == pytest.approx(0.9115, abs=5e-5)
    np.testing.assert_array_equal(RUN.output, RUN["ln2_out"])


@pytest.mark.parametrize("name", names())
def test_a_board_does_not_depend_on_the_runs_before_it(name):
    used = anatomy.load(name)
    words = used.run(used.preset.sentences[0]).tokens
    words = [word for word in words if not word.startswith("<")]
    for text in (words[:1], words[:2], words, words[::-1], words[-2:]):
        after, first = (model.run(" ".join(text)) for model in (used, Model(used.preset)))
        for step in first.steps:
            last = [-1] * len(first.shape(step))
            assert after.explain(step, *last).board == first.explain(step, *last).board


def test_a_short_name_that_is_not_unique_lists_the_full_ones():
    run = anatomy.load("japanese-deep").run("猫")
    with pytest.raises(anatomy.StepError, match=r"encoder\.0\.attn, encoder\.1\.attn"):
        run["attn"]
    assert run["1.attn"] is run["encoder.1.attn"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: RUN["atn"], "no step or weight called “atn”"),
        (lambda: RUN.explain("attn", 0, 0), "2 × 5 × 5"),
        (lambda: RUN.explain("attn", 0, 0, 5), "2 × 5 × 5"),
        (lambda: RUN.explain("attn", 0, 0, 1.5), "1.5"),
        (lambda: RUN.explain("attn:nothing", 0), "attn:nothing"),
        (lambda: RUN.explain("attn", 0, 0, 0, lang="fr"), "fr"),
        (lambda: MODEL.run(None), "NoneType"),
        (lambda: MODEL.run("猫", target="a cat"), "encoder-decoder"),
        (lambda: MODEL.generate("猫"), "is an encoder"),
        (lambda: anatomy.load("japanese-maxi"), "japanese-mini"),
        (lambda: MODEL.with_weights([WeightEdit(Cell("W_Q", (0, 0)), np.nan)]), "finite"),
    ],
)
def test_bad_input_names_its_cause(mistake, cause):
    with pytest.raises(anatomy.AnatomyError, match=cause):
        mistake()


def test_an_edited_weight_changes_the_run_and_says_that_it_is_edited():
    run = MODEL.with_weights([WeightEdit(Cell("W_Q", (2, 1)), 0)]).run("これは美しい花です")
    assert run["attn"][0, 0, 3] < 0.5
    assert "edited" in run.explain("W_Q", 2, 1).general
    assert "design" in run.explain("W_Q", 1, 0).general


def test_cross_attention_has_target_words_on_its_rows_and_source_words_on_its_columns():
    run = anatomy.load("translate").run("私は本を読む", target="I read")
    grid = run.grid(next(step for step in run.steps if step.endswith("cross.attn")), (0,))
    assert grid.row_labels == ("<start> → I", "I → read", "read → a")
    assert run.labels("cross.attn", 1) == run.target_tokens
    assert grid.column_labels == tuple(run.tokens)
    assert run.labels("mask", 1) == run.target_tokens


def test_a_window_is_clipped_to_its_matrix():
    grid = RUN.grid("V", (1,), Window(top=3, left=6))
    assert grid.window == Window(3, 6, 2, 2) and grid.index(1, 1) == (1, 4, 7)
    np.testing.assert_array_equal(grid.values, RUN["V"][1, 3:, 6:])


def test_other_sampling_settings_give_the_same_steps_as_a_whole_run():
    model, settings = anatomy.load("japanese-gpt"), Sampling(0.5, 3, 0.8)
    quick, whole = (
        model.resampled(model.run("私は"), settings),
        model.run("私は", sampling=settings),
    )
    assert quick.steps == whole.steps
    np.testing.assert_array_equal(quick.next_probs, whole["next_probs"])
    assert str(quick.explain("last", 0)) == str(whole.explain("last", 0))


def test_the_manuals_example_prints_what_its_comments_say(capsys):
    example = (ROOT / "docs/python.md").read_text("utf-8").split("```")[1].removeprefix("python")
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", example)


@pytest.mark.parametrize("edit", ["", "# edited"])
def test_a_dropped_run_frees_its_arrays_without_the_cycle_collector(edit):
    gc.disable()
    try:
        run = MODEL.edited(MODEL.source + edit).run("私は猫が好き")
        for step in run.steps:
            run.explain(step, *[0] * run[step].ndim)
        arrays = [weakref.ref(run[step]) for step in run.steps]
        del run
        assert not any(array() is not None for array in arrays)
    finally:
        gc.enable()


def test_a_large_models_dropped_run_frees_what_it_kept_for_a_further_token(monkeypatch):
    monkeypatch.setattr(execution, "LARGE", 0)
    model = anatomy.load("japanese-gpt")
    gc.disable()
    try:
        run = model.run("私は猫が好き")
        arrays = [weakref.ref(run[step]) for step in run.steps]
        del run
        model.run("猫は")
        assert not any(array() is not None for array in arrays)
    finally:
        gc.enable()
