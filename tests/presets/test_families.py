import json
from pathlib import Path

import numpy as np
import pytest

import anatomy
from anatomy.presets.library import names

TORCH = Path(__file__).parent.parent / "fixtures" / "torch"
EXPECTED = json.loads((TORCH / "expected.json").read_bytes())


@pytest.mark.wasm
@pytest.mark.parametrize("order", ["pre", "post"])
@pytest.mark.parametrize("family", ["encoder", "decoder", "encoder-decoder"])
def test_each_family_matches_pytorchs_own_layers(family, order):
    name = f"{family}-{order}-ln"
    expected = dict(EXPECTED[name])
    run = anatomy.load(str(TORCH / f"{name}.json")).run(*expected.pop("texts"))
    for step, values in expected.items():
        found = run.output if step == "output" else run[step]
        np.testing.assert_allclose(found, values, rtol=0, atol=1e-10, err_msg=step)


@pytest.mark.parametrize("name", ["induction", "japanese-gpt", "translate"])
def test_a_later_token_never_changes_an_earlier_row(name):
    model = anatomy.load(name)
    size = len(model.preset.tokenizers["decoder"].vocabulary)
    generator = np.random.default_rng(0)
    ids = model.encode(model.preset.sentences[0])
    for kept in (1, 2, 5, 11):
        first, second = generator.integers(size, size=(2, 12)).tolist()
        second[: kept + 1] = [*first[:kept], (first[kept] + 1) % size]
        one, other = (model.run_ids(ids | {"decoder": tokens}) for tokens in (first, second))
        for step in ("decoder.0.ln2_out", "decoder.logits"):
            np.testing.assert_array_equal(one[step][:kept], other[step][:kept])
            assert not np.array_equal(one[step][kept], other[step][kept])
        shorter = model.run_ids(ids | {"decoder": first[:kept]})
        np.testing.assert_allclose(shorter.output, one.output[:kept], rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", names())
def test_every_preset_takes_from_1_to_64_tokens(name):
    model = anatomy.load(name)
    word = model.preset.sentences[0].split()[0]
    for count in (1, 64):
        run = model.run(word * count)
        assert len(run.tokens) == count
        assert np.isfinite(run.output).all()
