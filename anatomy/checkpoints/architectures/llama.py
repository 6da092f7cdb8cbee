"""Reads the config of Llama, Qwen2 or Qwen3, which share one forward pass."""

from dataclasses import replace

from anatomy.checkpoints.config import Config
from anatomy.checkpoints.plan import (
    MAX_TOKENS,
    LoadPlan,
    TensorSource,
    linear,
    stored,
    under,
    unembedding,
)

# For each scaling of RoPE: its variants, and the option that gives each of their settings.
_SCALINGS: dict[str, tuple[tuple[str, ...], dict[str, str]]] = {
    "default": ((), {}),
    "linear": (("linear_rope",), {"rope_factor": "factor"}),
    "llama3": (
        ("llama3_rope",),
        {
            "rope_factor": "factor",
            "rope_length": "original_max_position_embeddings",
            "few_turns": "low_freq_factor",
            "many_turns": "high_freq_factor",
        },
    ),
}


def plan(config: Config) -> LoadPlan:
    kind = config.get("model_type", "")
    is_llama = kind == "llama"
    words = config.whole("vocab_size", 32000 if is_llama else 151936)
    d = config.whole("hidden_size", 4096)
    d_ff = config.whole("intermediate_size", 11008 if is_llama else 22016)
    heads = config.whole("num_attention_heads", 32)
    kv_heads = config.heads("num_key_value_heads", heads, heads)
    d_k = config.whole("head_dim", 128 if kind == "qwen3" else d // heads, least=2)
    if d_k % 2:
        raise config.refusal("head_dim", "2, 4, 6, …")
    layers = config.layers("num_hidden_layers", 32)
    config.expect(hidden_act="silu", mlp_bias=False, use_sliding_window=False)
    config.expect(rope_interleaved=False, layer_types=["full_attention"] * len(layers))
    if kind == "qwen3":
        config.expect(attention_bias=False)
    biased = "QKV" if kind == "qwen2" else "QKVO" if config.flag("attention_bias", False) else ""
    widths = {"Q": heads * d_k, "K": kv_heads * d_k, "V": kv_heads * d_k, "O": d}

    def block(key: str) -> dict[str, TensorSource]:
        sources = {"gamma_1": stored(f"{key}.input_layernorm.weight", d)}
        for name, width in widths.items():
            layer = f"{key}.self_attn.{name.lower()}"
            sources[f"W_{name}"] = linear(f"{layer}_proj", widths["Q"] if name == "O" else d, width)
            if name in biased:
                sources[f"b_{name}"] = stored(f"{layer}_proj.bias", width)
            if kind == "qwen3" and name in "QK":
                sources[f"gamma_{name}"] = stored(f"{layer}_norm.weight", d_k)
        return sources | {
            "gamma_2": stored(f"{key}.post_attention_layernorm.weight", d),
            "W_gate": linear(f"{key}.mlp.gate_proj", d, d_ff),
            "W_1": linear(f"{key}.mlp.up_proj", d, d_ff),
            "W_2": linear(f"{key}.mlp.down_proj", d_ff, d),
        }

    table = stored("embed_tokens.weight", words, d)
    tied = config.flag("tie_word_embeddings", False)
    sources = {"W_E": replace(table, keys=(*table.keys, "lm_head.weight")) if tied else table}
    for n in layers:
        sources |= under(str(n), block(f"layers.{n}"))
    sources |= {"gamma_final": stored("norm.weight", d), "W_U": unembedding(table, tied)}
    scaling, rope = _rope(config)
    options = {
        "qkv_biases": "Q" in biased,
        "output_bias": "O" in biased,
        "qk_norm": kind == "qwen3",
    }
    eps = config.epsilon("rms_norm_eps", 1e-6)
    return LoadPlan(
        kind="llama",
        variants=(*(name for name, is_on in options.items() if is_on), *scaling),
        sources=under("decoder", sources),
        settings={"heads": heads, "kv_heads": kv_heads, "eps": eps, **rope},
        stacks=("decoder",),
        body=r"layers\.(?!.*rotary_emb\.inv_freq$)|lm_head\.",  # older files store the frequencies
        sentences=(
            "The capital of France is",
            "Alice gave the book to Bob, and Bob gave it back to",
            "red green blue red green blue red green",
            "私は猫が好き",
        ),
        max_tokens=min(config.whole("max_position_embeddings", 2048), MAX_TOKENS),
        ends=config.ids("eos_token_id", 2 if is_llama else []),
    )


def _rope(config: Config) -> tuple[tuple[str, ...], dict[str, float]]:
    """Newer configs keep all of RoPE's options together, under another name."""
    key = "rope_scaling" if config.get("rope_scaling", None) else "rope_parameters"
    if not isinstance(own := config.get(key, {}), dict):
        raise config.refusal(key, "{…}")
    rope = Config({**config.options, "rope_type": own.get("type"), **own})
    rope.expect(partial_rotary_factor=1)
    variants, options = rope.choice("rope_type", "default", _SCALINGS)
    settings = {name: rope.positive(option) for name, option in options.items()}
    if settings.get("few_turns", 0) >= settings.get("many_turns", 1):
        raise rope.refusal("high_freq_factor", "> low_freq_factor")
    return variants, {"rope_base": rope.positive("rope_theta", 10000), **settings}
