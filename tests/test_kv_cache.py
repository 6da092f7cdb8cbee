import random
from dataclasses import replace

import numpy as np
import pytest

import anatomy
from anatomy import kv_cache
from anatomy.transformer import Model
from anatomy.views import Cell, WeightEdit
from tests.checkpoints import tiny

DECODERS = ["induction", "japanese-gpt", "translate"] + [
    tiny.FOLDER / name for name in tiny.NAMES if "bert" not in name
]


def walk(model, seed):
    """Texts that grow, go back, stay as they are and change at random."""
    rng = random.Random(seed)
    words = {stack: len(each.vocabulary) for stack, each in model.preset.tokenizers.items()}
    ids = {stack: [1, 2] for stack in words}
    for _ in range(30):
        stack = rng.choice(["decoder"] * 4 + list(words))
        kept = ids[stack][: rng.choice([7, 7, 7, rng.randint(0, 7)])]
        added = [rng.randrange(words[stack]) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        ids = {**ids, stack: (kept + added)[:8] or [0]}
        yield ids


def assert_as_a_whole_run(model):
    for ids in walk(model, seed=0):
        expected = model.run_ids(ids).next_probs
        slack = 1e-5 if expected.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(model.next_probs(ids), expected, atol=slack)


@pytest.mark.parametrize("name", DECODERS, ids=lambda name: getattr(name, "name", name))
def test_a_further_token_is_that_of_a_whole_run_whatever_came_before(name):
    assert_as_a_whole_run(anatomy.load(name))


def test_only_the_new_row_is_multiplied(monkeypatch):
    model, rows, matmul = anatomy.load("translate"), [], kv_cache.matmul
    model.next_probs({"encoder": [1, 2, 3], "decoder": [0, 1, 2]})
    monkeypatch.setattr(kv_cache, "matmul", lambda x, *w: rows.append(x.shape[-2]) or matmul(x, *w))
    model.next_probs({"encoder": [1, 2, 3], "decoder": [0, 1, 2, 3]})
    assert set(rows) == {1}


@pytest.mark.parametrize(
    ("old", "new"),
    [("scores + mask", "scores + 0"), ("X = E + P", "X = E + P - E.mean(axis=0)")],
)
def test_an_edit_that_lets_later_tokens_change_earlier_rows_stays_right(old, new):
    model = anatomy.load("japanese-gpt")
    model.generate("私 は")
    assert old in model.source
    assert_as_a_whole_run(model.edited(model.source.replace(old, new)))


def test_changed_and_shared_weights_stay_right():
    model = anatomy.load("japanese-gpt")
    model.next_probs(next(walk(model, seed=0)))
    assert_as_a_whole_run(model.with_weights([WeightEdit(Cell("decoder.0.W_K", (0, 0)), 3)]))
    weights = model.preset.weights
    shared = {name: weights["decoder.0.W_Q"] for name in weights if name.endswith(("W_K", "W_V"))}
    assert_as_a_whole_run(Model(replace(model.preset, weights={**weights, **shared})))
