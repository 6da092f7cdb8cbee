"""The sweeps against a loop of whole patched runs, and the logit's split against the formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import anatomy
from anatomy.core.errors import SettingError, StepError, TextError
from anatomy.presets import examples, library
from anatomy.runtime import execution
from anatomy.runtime.experiments import sweep
from anatomy.trace import variants
from tests.checkpoints import tiny
from tests.tabs.models import edit, random_model

TEXT, OTHER = "w1 w5 w2 w5", "w7 w2 w2 w1"
JOIN = "join_heads(attn_out) @"


def score(run, prediction):
    """Without the package's own arithmetic."""
    logits = run["logits"] if "logits" in run else run.output @ run["encoder.W_E"].T
    row = logits[prediction.token].astype(float)
    first, *second = prediction.words
    return row[first] - (row[second[0]] if second else np.logaddexp.reduce(row))


def assert_as_whole_runs(model, text, other=None, target="", tolerance=1e-10, **options):
    effects = model.effects(text, against=other, target=target, **options)
    value, before = model.run(other, target) if other else 0, score(effects.run, effects.prediction)
    assert effects.before == pytest.approx(before)
    for steps, values in (effects.head_steps, effects.heads), (effects.token_steps, effects.tokens):
        assert len(steps) == len(values) > 0
        for step, row in zip(steps, values, strict=True):
            count = effects.run.shape(step)[0]
            runs = (model.run(text, target, patch={f"{step}[{k}]": value}) for k in range(count))
            wanted = [score(run, effects.prediction) - before for run in runs]
            assert_allclose(row[:count], wanted, atol=tolerance, rtol=0, err_msg=step)
            assert np.isnan(row[count:]).all()
    return effects


@pytest.fixture
def whole_runs(monkeypatch):
    """Counts the runs that a sweep makes."""
    made, plain = [], execution.Executable.plain_results
    monkeypatch.setattr(
        execution.Executable, "plain_results", lambda *args: made.append(1) or plain(*args)
    )
    return made


@pytest.mark.wasm
@pytest.mark.parametrize("preset", library.names())
def test_every_preset_is_swept_without_a_whole_run_and_its_parts_add_up(preset, whole_runs):
    model = anatomy.load(preset)
    effects = assert_as_whole_runs(model, model.preset.sentences[0])
    assert effects.direct.check()[1] and not whole_runs


@pytest.mark.parametrize("name", tiny.NAMES)
@pytest.mark.parametrize("large", [0, execution.LARGE])
def test_every_kind_of_checkpoint_is_swept_and_its_parts_add_up(name, large, monkeypatch):
    monkeypatch.setattr(execution, "LARGE", large)
    model = anatomy.load(tiny.FOLDER / name)
    text = "the [MASK] sat" if "masks" in name else "the cat sat"
    effects = assert_as_whole_runs(model, text, tolerance=2e-4)
    assert effects.direct.check()[1]
    assert (effects.token == "[MASK]") == ("masks" in name)


@pytest.mark.parametrize("stacks", [("encoder",), ("decoder",), ("encoder", "decoder")])
@pytest.mark.parametrize("cells", [1, 70, 2**19])
def test_a_second_text_two_words_and_any_batch_size(stacks, cells, monkeypatch):
    monkeypatch.setattr(sweep, "_BATCH_CELLS", cells)
    model, target = random_model(stacks, heads=4), "w3 w4" * (len(stacks) - 1)
    assert_as_whole_runs(model, TEXT, OTHER, target, word="w3", minus="w4", token=1)


def test_other_interventions_stay_in_force():
    model = random_model().run(TEXT, patch={"1.ffn_h[:, 2]": "mean", "0.attn_out[0]": 1}).model
    assert assert_as_whole_runs(model, TEXT).direct.check()[1]


GPT = anatomy.load("japanese-gpt")


@pytest.mark.parametrize("example", examples.fitting(GPT.source, None), ids=lambda x: x.name)
def test_every_example_edit_is_swept(example):
    assert_as_whole_runs(GPT.edited(examples.apply(example, GPT.source, None)[0]), "私 は 猫 が")


@pytest.mark.parametrize(
    "line",
    [
        "(join_heads(attn_out) * (2 if attn_out[1].any() else -1)) @",  # a branch
        "(join_heads(attn_out) + max(attn_out[1].ravel().tolist())) @",  # plain Python
        "(join_heads(attn_out) + np.linalg.svd(attn_out[1])[1][0]) @",  # a black box
        "(join_heads(attn_out) + attn_out[attn_out > 0].sum()) @",  # a selection
        "np.roll(join_heads(attn_out), int(attn_out[1].argmax()), 1) @",  # a move by the values
        "join_heads(attn_out[np.argsort(attn_out.sum((1, 2)))]) @",
        "(join_heads(np.sort(attn_out, 0)) + attn_out.argmax()) @",
    ],
)
def test_code_whose_path_depends_on_the_values_is_swept_truly(line):
    assert_as_whole_runs(edit(random_model(), JOIN, line), TEXT)


@pytest.mark.parametrize(
    "product",
    [
        "np.einsum('ik,kk->ik', join_heads(attn_out), w.W_O)",
        "np.einsum('ik,jk->ij', join_heads(attn_out), w.W_O)",
        "np.einsum('ik,kj->ij', join_heads(attn_out)[:, :1], w.W_O)",
    ],
)
def test_a_product_that_only_resembles_rows_times_a_weight_is_swept_truly(product):
    assert_as_whole_runs(edit(random_model(), JOIN, f"{product} @"), TEXT)


def test_edited_code_checks_one_run_a_batch_and_gives_way_when_it_differs(whole_runs, monkeypatch):
    model = edit(random_model(heads=4), "/ d_k**0.5", "")
    right = model.effects(TEXT).heads
    assert len(whole_runs) == 2
    replayed = sweep.replayed
    monkeypatch.setattr(sweep, "replayed", lambda *args: replayed(*args) * 1.01)
    assert_allclose(model.effects(TEXT).heads, right, atol=1e-12)


def test_a_heads_direct_part_is_its_update_through_the_last_norm_at_a_fixed_scale():
    model = random_model(variants=("pre_ln", "biases"))
    effects = model.effects(TEXT, "w3", minus="w4")
    run, terms = effects.run, effects.direct.terms
    scale = np.sqrt(run["1.residual2"][-1].var() + 1e-5)
    readout = run["gamma_final"] * (run["W_U"][:, 3] - run["W_U"][:, 4])
    update = run["0.attn_out"][1, -1] @ run["0.W_O"][4:]
    for name, vector in ("0.Y head 1", update), ("1.ffn_out", run["1.ffn_out"][-1]):
        assert terms[f"decoder.{name}"] == pytest.approx((vector - vector.mean()) / scale @ readout)
    assert sum(terms.values()) == pytest.approx(run["logits"][-1, 3] - run["logits"][-1, 4])


def test_a_step_that_is_not_linear_is_one_part_and_hides_what_came_before():
    line = "residual1 = x + attention(x, x, w, mask)"
    direct = edit(random_model(), line, line.replace("= ", "= np.tanh(") + ")").effects(TEXT).direct
    assert list(direct.terms) == ["decoder.1.residual1", "decoder.1.ffn_out", "biases"]
    assert direct.check()[1]


def test_parts_that_do_not_add_up_are_reported():
    model = edit(random_model(), "logits = x @ w.W_U", "logits = np.tanh(x @ w.W_U)")
    assert not model.effects(TEXT).direct.check()[1]


def test_the_designed_circuit_has_the_scores_and_the_effects_that_it_was_built_for():
    effects = anatomy.load("induction").effects("A B C D A B", "C")
    assert_allclose(effects.scores("previous").ravel()[0], 1, atol=0.02)
    assert_allclose(effects.scores("induction").ravel(), [0, 1], atol=0.02)
    attention = effects.run["1.attn"][0]
    assert effects.scores("first")[1, 0] == pytest.approx(attention[1:, 0].mean())
    assert (effects.heads < -3).all()
    assert np.isnan(anatomy.load("induction").effects("A B C").scores("induction")).all()


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"against": "私 は"}, TextError, "do not line up"),
        ({"word": "犬"}, TextError, "犬"),
        ({"word": "猫", "minus": "猫"}, SettingError, "both words"),
        ({"token": 9}, StepError, "9"),
    ],
)
def test_a_bad_question_is_refused_by_its_cause(options, error, words):
    with pytest.raises(error, match=words):
        GPT.effects("私 は 猫 が", **options)


def test_rows_that_variants_share_are_multiplied_once(monkeypatch):
    effects, rows = random_model(("decoder",)).effects(TEXT), []
    monkeypatch.setattr(variants, "matmul", lambda x, w: rows.append(len(x)) or x @ w)
    effects.sweeps["tokens"].advance()
    assert max(rows) == 4 + 3 * 2  # of 16: the last variant's, and two of each other's
