import numpy as np
import pytest

import anatomy
from anatomy.core.errors import SettingError
from anatomy.runtime.parameters import FAMOUS, WeightCount, count_sizes, count_weights
from tests.checkpoints import tiny
from tests.tabs.models import random_model

GPT3 = {"vocab": 50257, "d_model": 12288, "layers": 96, "heads": 96, "d_head": 128, "d_ff": 49152}


@pytest.mark.wasm
@pytest.mark.parametrize("whole", [int, np.int32])
def test_gpt3_is_counted_from_its_sizes(whole):
    count = anatomy.count_parameters(**{name: whole(size) for name, size in GPT3.items()})
    assert (count.total, count.matrices) == (175_181_291_520, 27_938)
    expected = [617_558_016, *[14_495_514_624] * 4, *[57_982_058_496] * 2, 617_558_016]
    assert [part.parameters for part in count.parts] == expected
    assert count == count_sizes(FAMOUS["gpt3"])


def test_gpt2_is_its_published_size_less_positions_biases_and_gains():
    vectors = 12 * (4 * 768 + 3072 + 768 + 4 * 768) + 2 * 768
    assert count_sizes(FAMOUS["gpt2"]).total == 124_439_808 - 1024 * 768 - vectors


def test_the_base_model_has_cross_attention_and_one_table():
    assert count_sizes(FAMOUS["base"]).total == 37_000 * 512 + (18 * 4 + 12 * 8) * 512**2


@pytest.mark.parametrize("stacks", [("decoder",), ("encoder", "decoder")])
def test_sizes_and_real_weights_give_the_same_count(stacks):
    weights = random_model(stacks).preset.weights
    sizes = {"vocab": 12, "d_model": 8, "layers": 2, "heads": 2, "d_head": 4, "d_ff": 32}
    count = count_weights(weights, heads=2)
    assert (
        count.parts == anatomy.count_parameters(**sizes, encoder_layers=2 * len(stacks) - 2).parts
    )
    assert count.total + count.other == sum(weight.size for weight in weights.values())


def test_a_gated_ffn_has_three_matrices():
    weights = anatomy.load(tiny.FOLDER / "t5-gated").preset.weights
    count = count_weights(weights, heads=2)
    assert WeightCount("gate", 3, 3 * 8 * 12) in count.parts
    gains, position_biases = (2 * 2 + 3 + 2) * 8, 2 * 8 * 2
    assert count.other == gains + position_biases


def test_a_table_that_serves_twice_counts_once():
    table = np.zeros((5, 3))
    count = count_weights({"decoder.W_U": table.T, "decoder.W_E": table, "encoder.W_E": table}, 1)
    assert (count.parts[0].parameters, count.total, count.matrices) == (15, 15, 1)


@pytest.mark.parametrize("size", [0, -1, 1.5, "8", None, True, 10**10])
def test_a_bad_size_is_named(size):
    with pytest.raises(SettingError, match="d_head"):
        anatomy.count_parameters(**GPT3 | {"d_head": size})


def test_shared_heads_gates_and_experts_give_the_published_totals():
    llama, mixtral = count_sizes(FAMOUS["llama3"]), count_sizes(FAMOUS["mixtral"])
    assert llama.with_norms == llama.active == 8_030_261_248
    assert (mixtral.with_norms, mixtral.active) == (46_702_792_704, 12_879_925_248)


def test_a_llamas_sizes_count_every_weight_that_it_stores():
    weights = anatomy.load(tiny.FOLDER / "llama").preset.weights
    sizes = {"vocab": 263, "d_model": 16, "layers": 2, "heads": 4, "d_head": 4, "d_ff": 12}
    typed = anatomy.count_parameters(**sizes, tied=True, kv_heads=2, gated=True)
    assert typed.parts == count_weights(weights, heads=4, kv_heads=2).parts
    assert typed.with_norms == sum(w.size for name, w in weights.items() if "W_U" not in name)


@pytest.mark.parametrize("sizes", [{"kv_heads": 97}, {"experts": 2, "active": 3}, {"experts": 0}])
def test_more_shared_heads_or_active_experts_than_there_are_is_refused(sizes):
    with pytest.raises(anatomy.SettingError, match=list(sizes)[-1]):
        anatomy.count_parameters(**GPT3 | sizes)
