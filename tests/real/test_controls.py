"""Control experiments for what the lessons say of real models and of training. Downloads models."""

import numpy as np
import pytest

import anatomy
from anatomy.cli.main import main
from anatomy.training.grammars import japanese as grammar
from tests.course.experiments import cosine
from tests.presets.alignment import alignment

REPEAT, MAT = "apple desk river blue horse apple desk river", "The cat sat on the mat"


@pytest.fixture(scope="module")
def gpt():
    return anatomy.load("distilbert/distilgpt2")


def token(model, word):
    (found,) = model.preset.tokenizers["decoder"].encode(f" {word}")
    return found


def test_every_claim_about_a_real_model_holds(capsys):
    assert main(["check", "--real"]) == 0, capsys.readouterr().out


def test_12_the_first_token_is_looked_at_whatever_it_is_and_hands_over_almost_nothing(gpt):
    assert gpt.run(MAT.replace("The", "Dog"))["4.attn"][9, 5, 0] > 0.95
    change = gpt.run(MAT, patch={"4.attn_out[9]": 0})["next_probs"] - gpt.run(MAT)["next_probs"]
    assert abs(change).sum() < 0.01


def test_15_the_prediction_rests_on_the_repeat_and_not_on_the_head_that_looks_there(gpt):
    def blue(text, patch=None):
        return gpt.run(text, patch=patch)["next_probs"][token(gpt, "blue")]

    assert blue(REPEAT) == pytest.approx(0.391, abs=1e-3)
    assert blue(REPEAT, {"3.attn_out[10]": 0}) == pytest.approx(0.442, abs=1e-3)
    assert blue(REPEAT.replace("river", "stone", 1)) < 0.05


def test_17_only_the_direction_from_man_to_woman_brings_king_nearer_to_queen(gpt):
    def nearness(minus, plus):
        words = ("queen", "king", minus, plus)
        queen, king, a, b = (gpt.preset.weights["decoder.W_E"][token(gpt, w)] for w in words)
        return cosine(queen, king - a + b)

    others = [("woman", "man"), ("man", "boy"), ("man", "table"), ("cat", "dog")]
    assert max(nearness(*pair) for pair in others) < nearness("man", "man")
    assert nearness("man", "man") < nearness("man", "woman")


def test_16_unguided_training_translates_as_well_and_the_guided_head_is_the_tidier_of_the_two():
    pairs = grammar.translations()

    def scores(model):
        """The share of exact translations, and of rows that peak at their word, by head."""
        exact, peaks = [], []
        for ja in grammar.held_out():
            exact.append(model.generate(ja, temperature=0, max_tokens=16).text == pairs[ja])
            found = model.run(ja, pairs[ja])["cross.attn"].argmax(-1)
            sources = enumerate(alignment(ja, pairs[ja]))
            peaks += [found[:, row] == source for row, source in sources if source is not None]
        return np.mean(exact), np.mean(peaks, axis=0)

    guided, (tidy, free) = scores(anatomy.load("translate"))
    unguided, _ = scores(anatomy.train(task="translation", like="translate", steps=3000).model)
    assert min(guided, unguided) > 0.97
    assert free < 0.8 < 0.9 < tidy


def test_33_the_head_that_matters_most_is_not_one_of_the_likeliest_induction_heads(gpt):
    effects = gpt.effects(REPEAT, "blue")
    assert effects.scores("induction").ravel()[effects.heads.argmin()] < 0.2


def test_33_about_half_of_the_seeds_grow_the_circuit_and_the_others_take_the_shortcut():
    cycle, broken, answers = "K C H E B G K C", "K C H E B G K B", {True: [], False: []}
    held_out = {True: [], False: []}
    for seed in range(12):
        done = anatomy.train(task="patterns", like="induction", seed=seed)
        model, words = done.model, done.model.preset.tokenizers["decoder"].vocabulary
        clean = model.run(cycle)
        plain, second, first, keys = (
            model.run(cycle, patch=patch).next_probs[words.index("H")]
            for patch in (
                None,
                {"1.attn_out": "mean"},
                {"0.attn_out": "mean"},
                {"0.attn_out": "mean", "1.K": clean},
            )
        )
        assert plain > 0.9 and second < plain / 2
        has_head = bool(model.effects(cycle).scores("induction")[1, 0] > 0.8)
        assert has_head == (first < 0.5 and keys > 0.9), seed
        answers[has_head].append(words[model.run(broken).next_probs.argmax()])
        held_out[has_head].append(done.held_out_loss)
    assert 4 <= len(answers[True]) <= 8
    assert (set(answers[True]), set(answers[False])) == ({"G"}, {"H"})
    assert np.mean(held_out[False]) == pytest.approx(np.mean(held_out[True]), abs=0.05)
