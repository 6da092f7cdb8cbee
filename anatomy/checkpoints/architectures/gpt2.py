"""Reads the config of GPT-2."""

from dataclasses import replace

from anatomy.checkpoints.config import Config
from anatomy.checkpoints.plan import (
    ACTIVATIONS,
    MAX_TOKENS,
    LoadPlan,
    TensorSource,
    norm,
    stored,
    under,
    unembedding,
)


def plan(config: Config) -> LoadPlan:
    config.expect(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False)
    words = config.whole("vocab_size", 50257)
    places = config.whole("n_positions", 1024)
    d = config.whole("n_embd", 768)
    d_ff = config.whole("n_inner", 4 * d)
    activation = config.choice("activation_function", "gelu_new", ACTIVATIONS)

    def block(key: str) -> dict[str, TensorSource]:
        sources = norm("1", f"{key}.ln_1", d)
        qkv = f"{key}.attn.c_attn"
        for place, name in enumerate("QKV"):
            third = (place * d, (place + 1) * d)
            sources[f"W_{name}"] = TensorSource((f"{qkv}.weight",), (d, 3 * d), columns=third)
            sources[f"b_{name}"] = TensorSource((f"{qkv}.bias",), (3 * d,), columns=third)
        return sources | {
            "W_O": stored(f"{key}.attn.c_proj.weight", d, d),
            "b_O": stored(f"{key}.attn.c_proj.bias", d),
            **norm("2", f"{key}.ln_2", d),
            "W_1": stored(f"{key}.mlp.c_fc.weight", d, d_ff),
            "b_1": stored(f"{key}.mlp.c_fc.bias", d_ff),
            "W_2": stored(f"{key}.mlp.c_proj.weight", d_ff, d),
            "b_2": stored(f"{key}.mlp.c_proj.bias", d),
        }

    sources = {"W_E": stored("wte.weight", words, d), "W_P": stored("wpe.weight", places, d)}
    for n in config.layers("n_layer", 12):
        sources |= under(str(n), block(f"h.{n}"))
    sources |= norm("final", "ln_f", d)
    tied = config.flag("tie_word_embeddings", True)
    sources["W_U"] = unembedding(sources["W_E"], tied)
    if tied:  # either name of a tied pair may be the one saved
        sources["W_E"] = replace(sources["W_E"], keys=("wte.weight", "lm_head.weight"))
    return LoadPlan(
        kind="gpt2",
        variants=activation,
        sources=under("decoder", sources),
        settings={
            "heads": config.heads("n_head", 12, d),
            "eps": config.epsilon("layer_norm_epsilon", 1e-5),
        },
        stacks=("decoder",),
        body=r"h\.(?!\d+\.attn\.(masked_)?bias$)|lm_head\.",  # those two hold the causal mask
        sentences=(
            "The cat sat on the",
            "Alice gave the book to Bob, and Bob gave it back to",
            "red green blue red green blue red green",
            "Q: What is the capital of France? A:",
            "私は猫が好き",
        ),
        max_tokens=min(places, MAX_TOKENS),
        ends=config.ids("eos_token_id", 50256),
    )
