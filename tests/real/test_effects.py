"""distilgpt2's heads, zeroed and patched, against hooks on `transformers`."""

import numpy as np
import pytest
import torch
import transformers

import anatomy

NAME = "distilbert/distilgpt2"
TEXT = "apple desk river blue horse apple desk river"
OTHER = "apple desk river green horse apple desk river"


@pytest.fixture(scope="module")
def hooked():
    """ln p(blue) on a text, and what each block's c_proj read, where `change` may alter that."""
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    (blue,) = tokenizer.encode(" blue")

    def run(text, block=None, change=None):
        seen = []

        def hook(_, given):
            seen.append(joined := given[0].clone())
            if len(seen) - 1 == block:
                change(joined)
            return (joined,)

        hooks = [each.attn.c_proj.register_forward_pre_hook(hook) for each in model.transformer.h]
        with torch.no_grad():
            logits = model(torch.tensor([tokenizer.encode(text)])).logits[0, -1]
        for each in hooks:
            each.remove()
        return logits.double().log_softmax(0)[blue].item(), seen

    return run


@pytest.mark.parametrize("against", [None, OTHER])
def test_all_72_heads_are_within_a_thousandth(hooked, against):
    before, sources = hooked(TEXT)[0], hooked(OTHER)[1]
    wanted = np.zeros((6, 12))
    for block, head in np.ndindex(wanted.shape):
        columns = np.s_[..., 64 * head : 64 * head + 64]
        value = sources[block][columns] if against else 0
        after, _ = hooked(TEXT, block, lambda x, at=columns, to=value: x.__setitem__(at, to))
        wanted[block, head] = after - before
    effects = anatomy.load(NAME).effects(TEXT, "blue", against=against)
    print(f"largest difference: {np.abs(effects.heads - wanted).max():.1e}")
    np.testing.assert_allclose(effects.heads, wanted, atol=1e-3, rtol=0)
    assert np.abs(wanted).max() > 0.3 and effects.direct.check()[1]


def test_a_patch_with_its_own_values_changes_no_bit_and_one_head_changes_nothing_before_it():
    model = anatomy.load(NAME)
    run = model.run(TEXT)
    same = model.run(TEXT, patch={step: run for step in run.steps if ".3." in step})
    np.testing.assert_array_equal(same["logits"], run["logits"])
    zeroed = model.run(TEXT, patch={"3.attn_out[10]": 0})
    for step in run.steps[: run.steps.index("decoder.3.attn_out")]:
        np.testing.assert_array_equal(zeroed[step], run[step])
