"""Interventions: what they change, what they leave, and when they no longer fit."""

import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import anatomy
from anatomy import Add
from anatomy.core import serialise
from anatomy.core.errors import FormatError, SettingError, StepError, TextError
from anatomy.core.intervention import Intervention, Values
from anatomy.core.paths import ROOT
from anatomy.core.types import Design, Sampling, Setup
from anatomy.engine import core
from anatomy.engine.cache import run_of
from anatomy.presets import library
from anatomy.runtime import execution
from anatomy.work.format import Work, check, from_file, from_link, to_link
from tests.explain.checks import assert_derives, some_cells
from tests.tabs.models import edit, random_model

pytestmark = pytest.mark.wasm

MINI, TEXT, OTHER = anatomy.load("japanese-mini"), "私は猫が好き", "私は本を読む"
SMALL = "w1 w5 w2 w5"


def random_patch(run, other, rng):
    """A step, the key of some of its cells, and those cells as a patch names them with a value."""
    step = rng.choice([step for step in run.steps if run[step].dtype.kind == "f"])
    key = [
        rng.choice([slice(None), rng.randrange(-size, size), slice(rng.randrange(size), size)])
        for size in run.shape(step)
    ][: rng.randrange(4)]
    parts = (at if isinstance(at, int) else f"{at.start or ''}:{at.stop or ''}" for at in key)
    shape = run[step][tuple(key)].shape
    noise = np.random.default_rng(rng.randrange(99)).normal(size=shape)
    values = [0, 1.5, noise, other, Add(noise), Add(-2)]
    values += ["mean"] * any(axis.kind == "token" for axis in run.axes(step))
    return step, tuple(key), f"{step}[{', '.join(map(str, parts))}]", rng.choice(values)


@pytest.mark.parametrize(
    ("patch", "line", "code"),
    [
        ({"0.attn_out[1]": 0}, "attn_out = attn @ V", "attn_out[1] = 0"),
        ({"attn[:, 猫, 1:3]": 0.25}, "attn = softmax(scores)", "attn[:, 2, 1:3] = 0.25"),
        ({"ffn_h[:, 13]": "mean"}, "ffn_h = gelu(ffn_pre)", "ffn_h[:, 13] = ffn_h[:, 13].mean()"),
        ({"X[-1]": Add(np.arange(16))}, "X = E + P", "X[-1] += np.arange(16)"),
        ({"X［ねこ、size］": 7}, "X = E + P", "X[2, 9] = 7"),
        ({"scores[0, :, 0]": -np.inf}, "/ d_k**0.5", "scores[0, :, 0] = -np.inf"),
    ],
)
def test_a_patch_gives_what_the_same_assignment_in_the_code_gives(patch, line, code):
    end = MINI.source.index("\n", MINI.source.index(line))
    written = MINI.edited(f"{MINI.source[:end]}\n    {code}{MINI.source[end:]}")
    assert_allclose(MINI.run(TEXT, patch=patch).output, written.run(TEXT).output, atol=1e-13)
    assert not np.allclose(MINI.run(TEXT).output, written.run(TEXT).output)


@pytest.mark.parametrize("preset", library.names())
def test_a_patch_with_a_runs_own_values_changes_no_bit(preset):
    model = anatomy.load(preset)
    run = model.run(text := model.preset.sentences[0])
    again = model.run(text, patch=dict.fromkeys(run.steps, run))
    assert len(again.interventions) == len(run.steps)
    for step in run.steps:
        assert_array_equal(again[step], run[step], step)


@pytest.mark.parametrize("seed", range(40))
def test_a_random_patch_changes_its_cells_and_nothing_before_and_every_cell_derives(seed):
    rng = random.Random(seed)
    stacks = rng.choice([("encoder",), ("decoder",), ("encoder", "decoder")])
    model = random_model(stacks, rng.choice([(), ("pre_ln",), ("biases",)]))
    target = "w3 w4" * (len(stacks) - 1)
    run, other = (model.run(text, target) for text in (SMALL, "w7 w2 w2 w1"))
    step, key, cells, value = random_patch(run, other, rng)
    patched = model.run(SMALL, target, patch={cells: value})

    expected = run[step].copy()
    if isinstance(value, Add):
        expected[key] += value.direction
    elif isinstance(value, str):
        axis = [axis.kind for axis in run.axes(step)].index("token")
        expected[key] = np.broadcast_to(expected.mean(axis, keepdims=True), expected.shape)[key]
    else:
        expected[key] = other[step][key] if value is other else value
    assert_array_equal(patched[step], expected)
    place = run.steps.index(step)
    for earlier in run.steps[:place]:
        assert_array_equal(patched[earlier], run[earlier])
    for later in patched.steps[place : place + 3]:
        assert patched.axes(later) == run.axes(later)
        for cell in some_cells(patched[later], 6, seed):
            assert_derives(patched, later, cell)


def test_the_board_says_that_a_cell_is_set_by_hand_and_derives_what_it_replaced():
    run = MINI.run(TEXT, patch={"attn[0, 私]": 0.2})
    board = run.explain("attn", 0, 0, 2).board
    assert board.value == 0.2 and "by hand" in board.notes[0] and "0.977" in board.notes[0]
    assert run.explain("attn:computed", 0, 0, 2).value == pytest.approx(0.977, abs=1e-3)
    assert not run.explain("attn", 1, 0, 2).board.notes


def test_a_step_that_the_code_writes_into_is_patched_for_all_its_names():
    model = edit(MINI, "    return X", "    alias = X\n    X[0] = 1  # [i, d]\n    return alias")
    run = model.run(TEXT, patch={"X_2[1]": 5})
    assert_allclose(run["residual1"] - run["Y"], run["X_2"], atol=1e-12)
    assert (run["X_2"][1] == 5).all() and run.explain("residual1", 1, 0).explained


def test_gradients_pass_through_an_addition_and_stop_at_a_set_cell():
    patch = {"0.attn_out[1]": 0.3, "1.ffn_h[:, 2]": "mean", "X[1]": Add(0.5)}
    back = random_model().run(SMALL, patch=patch).backward()
    assert not back["0.V"][1].any()
    for name, cell in (
        ("W_E", (5, 2)),
        ("0.W_V", (1, 1)),
        ("1.W_1", (0, 2)),
        ("0.attn_out", (1, 0, 0)),
    ):
        assert back[name][cell] == pytest.approx(back.nudge(name, *cell).slope, rel=1e-5)


def test_other_sampling_settings_keep_a_patch_of_the_next_token():
    run = random_model().run(SMALL, patch={"last[w3]": 50})
    assert run.model.resampled(run, Sampling(2.0)).next_probs[3] > 0.999


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("value", [0, "mean", Add(3.0)])
def test_generation_holds_a_patch_as_whole_runs_do(value, is_large, monkeypatch):
    monkeypatch.setattr(execution, "LARGE", 0 if is_large else execution.LARGE)
    model, patch = random_model(), {"0.residual1[:, 2]": value, "1.attn_out[0, 1]": 2}
    patched, ids = model.run(SMALL, patch=patch).model, model.encode(SMALL)
    written = model.generate(SMALL, 6, patch=patch).ids
    for count, token in enumerate(written):
        chances = patched.next_probs(ids, continues=count > 0)
        whole = model.run(SMALL, generated=written[:count], patch=patch).next_probs
        assert_allclose(chances, whole, atol=1e-12)
        assert token == whole.argmax() and not np.allclose(whole, model.next_probs(ids))
        ids = {"decoder": [*ids["decoder"], token]}


def test_values_from_another_text_hold_for_the_prompt_while_tokens_are_added():
    model = random_model()
    other = model.run("w7 w2 w2 w1")
    longer = model.run(SMALL, patch={"X": other}).model.run(SMALL, generated=[3])
    assert_array_equal(longer["X"][:4], other["X"])
    assert_array_equal(longer["X"][4], model.run(SMALL, generated=[3])["X"][4])


@pytest.mark.parametrize(
    ("cells", "text", "change", "why"),
    [
        ("X[猫]", OTHER, None, "It is for “猫”, but the text has “本” there."),
        ("X[4]", "猫", None, "It is for “好き”, but the text has “—” there."),
        ("X[3:]", "猫", None, "too short"),
        ("ffn_h[:, 3]", TEXT, ("ffn_h", "hidden"), "no such step"),
        ("ffn_h[:, 3]", TEXT, ("gelu(ffn_pre)  # [i, n]", "gelu(ffn_pre)  # [n, i]"), "other axes"),
        ("attn_out[1]", TEXT, ("w.heads", "4"), "other axes or sizes"),
    ],
)
def test_an_intervention_that_no_longer_fits_is_skipped_and_says_why(cells, text, change, why):
    model = MINI.run(TEXT, patch={cells: 0}).model
    model = edit(model, *change) if change else model
    run = model.run(text)
    assert why in run.misfits[0].text("en") and not run.interventions
    assert_array_equal(run.output, model.unpatched.run(text).output)


def test_a_whole_head_stays_off_on_a_text_of_any_length():
    run = MINI.run(TEXT, patch={"attn_out[1]": 0}).model.run("大きい 猫 は 美しい 花 です")
    assert run.misfits == (None,) and not run["attn_out"][1].any() and run["attn_out"][0].any()


@pytest.mark.parametrize(
    ("patch", "error", "words"),
    [
        ({"W_Q[0]": 0}, StepError, "is a weight"),
        ({"attn[2]": 0}, StepError, "has no cell"),
        ({"attn[0, 犬]": 0}, StepError, "犬"),
        ({"X[0, 0, 0]": 0}, StepError, "one index for each axis"),
        ({"X[3:2]": 0}, StepError, "no cells"),
        ({"X": [1, 2]}, SettingError, "5 × 16"),
        ({"X": "zero"}, SettingError, "no value"),
        ({"X": np.nan}, SettingError, "no value"),
        ({"X": None}, SettingError, "no value"),
        (
            {"X[0]": MINI.run("私は猫")},
            TextError,
            r"5 tokens \(私 \| は \| 猫 \| が \| 好き\).*has 3",
        ),
        (["X"], SettingError, "dict"),
    ],
)
def test_a_bad_patch_is_refused_by_its_cause(patch, error, words):
    with pytest.raises(error, match=words):
        MINI.run(TEXT, patch=patch)


def test_a_step_of_whole_numbers_takes_only_those_that_it_could_hold():
    model = anatomy.load("tiny-moe")
    text = model.preset.sentences[0]
    assert model.run(text, patch={"0.router_rank": 0})["0.chosen"].all()
    for value in 0.5, 99, "mean":
        with pytest.raises(SettingError, match="whole numbers"):
            model.run(text, patch={"0.router_rank": value})


def test_interventions_survive_a_link_and_give_the_same_numbers():
    run = MINI.run(TEXT, patch={"attn_out[1]": MINI.run(OTHER), "X[猫]": Add(1), "ffn_h": "mean"})
    made = (*run.interventions[:2], replace(run.interventions[2], is_on=False))
    setup = from_link(to_link(Work(Setup(Design(interventions=made), TEXT)))).setup
    assert setup.design.interventions == made
    assert core.derive(setup, core.Cell("Y", (4, 9)), "en").value == run["Y"][4, 9]
    assert [region.step for region in core.outline(setup).intervened] == [x.step for x in made[:2]]


@pytest.mark.parametrize(
    "damage",
    [
        {"values": "nan"},
        {"values": {"shape": [1, 5, 8], "dtype": "<f8", "data": "AAAA"}},
        {"values": serialise.dump(Values.of(np.zeros((1, 4, 8))))},
        {"spans": [{"letter": "h", "size": 2, "start": -1}]},
        {"how": "multiply"},
    ],
)
def test_a_damaged_intervention_is_refused_when_it_is_read(damage):
    (made,) = MINI.run(TEXT, patch={"attn_out[1]": 0}).interventions
    with pytest.raises(FormatError, match="damaged"):
        serialise.parse(Intervention, serialise.dump(made) | damage)


def test_too_many_interventions_are_refused():
    design = Design(interventions=(*MINI.run(TEXT, patch={"X": 0}).interventions,) * 501)
    for use in lambda: check(Work(Setup(design))), lambda: core.outline(Setup(design)):
        with pytest.raises(FormatError, match="500 interventions"):
            use()


def test_stored_interventions_give_the_numbers_that_they_gave():
    setup = from_file((ROOT / "tests/fixtures/work/interventions-2.json").read_bytes()).setup
    patch = {"attn_out[1]": MINI.run(OTHER), "X[猫]": Add(1), "ffn_h[:, 3]": "mean"}
    assert_allclose(run_of(setup).output, MINI.run(TEXT, patch=patch).output, atol=1e-12)
    assert run_of(setup).misfits == (None, None, None)


def test_as_many_interventions_as_are_allowed_can_be_on_one_step():
    (made,) = MINI.run(TEXT, patch={"X[1, 2]": Add(1)}).interventions
    run = MINI.with_interventions([made] * 500).run(TEXT)
    assert run["X"][1, 2] == pytest.approx(MINI.run(TEXT)["X"][1, 2] + 500)
    assert run.explain("X", 1, 2).explained and run.explain("Q", 0, 1, 1).explained
