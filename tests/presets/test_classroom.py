import json
from pathlib import Path

import numpy as np
import pytest

import anatomy

pytestmark = pytest.mark.wasm

FIXTURES = Path(__file__).parent.parent / "fixtures"
STEPS = json.loads((FIXTURES / "japanese-mini-steps.json").read_bytes())
# Each sentence, its two bonds as (asker, noun), and their strengths with two heads and with one.
BONDS = [
    ("これ は 美しい 花 です", [(0, 3), (2, 3)], [0.912, 0.834], [0.873, 0.785]),
    ("それ は 人気 小説 です", [(0, 3), (2, 3)], [0.912, 0.834], [0.873, 0.785]),
    ("私 は 猫 が 好き", [(0, 2), (4, 2)], [0.977, 0.948], [0.961, 0.876]),
    ("私 は 本 を 読む", [(0, 2), (4, 2)], [0.977, 0.948], [0.961, 0.876]),
    ("私 は 小説 を 読む", [(0, 2), (4, 2)], [0.977, 0.948], [0.961, 0.876]),
    ("大きい 猫 は 美しい です", [(0, 1), (3, 1)], [0.974, 0.901], [0.955, 0.845]),
    ("美しい 花 は 人気 です", [(0, 1), (3, 1)], [0.974, 0.901], [0.955, 0.845]),
    ("これ は 大きい 本 です", [(0, 3), (2, 3)], [0.912, 0.834], [0.873, 0.785]),
]


@pytest.mark.parametrize("preset", ["japanese-mini", str(FIXTURES / "nn-anatomy-preset.json")])
@pytest.mark.parametrize("sentence", STEPS)
def test_every_step_matches_the_pytorch_reference(preset, sentence):
    run = anatomy.load(preset).run(sentence)
    for step, expected in STEPS[sentence].items():
        np.testing.assert_allclose(run[step], expected, rtol=0, atol=1e-12, err_msg=step)


@pytest.mark.parametrize(("sentence", "bonds", "two_heads", "one_head"), BONDS)
def test_bonds_have_the_strengths_that_the_course_quotes(sentence, bonds, two_heads, one_head):
    for preset, expected in (("japanese-mini", two_heads), ("japanese-mini-one-head", one_head)):
        run = anatomy.load(preset).run(sentence)
        heads = [-1 if run.tokens[i] in ("好き", "読む") else 0 for i, _ in bonds]
        found = [run["attn"][head, i, j] for head, (i, j) in zip(heads, bonds, strict=True)]
        assert found == pytest.approx(expected, abs=5e-4)


def test_the_sample_sentences_are_the_eight_of_the_course():
    assert list(anatomy.load("japanese-mini").preset.sentences) == [row[0] for row in BONDS]


def test_designed_random_and_trained_presets_share_the_classroom_words():
    for sentence, *_ in BONDS:
        names = ["japanese-mini", "japanese-deep", "random", "japanese-gpt", "translate"]
        ids = [next(iter(anatomy.load(name).encode(sentence).values())) for name in names]
        assert ids == [ids[0]] * len(names)
