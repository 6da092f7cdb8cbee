"""Reads the config of T5."""

from dataclasses import replace

from anatomy.checkpoints.config import Config
from anatomy.checkpoints.plan import (
    ACTIVATIONS,
    LoadPlan,
    TensorSource,
    linear,
    stored,
    under,
    unembedding,
)
from anatomy.core.types import Stack


def plan(config: Config) -> LoadPlan:
    words = config.whole("vocab_size", 32128)
    d = config.whole("d_model", 512)
    d_ff = config.whole("d_ff", 2048)
    heads = config.whole("num_heads", 8)
    inner = heads * config.whole("d_kv", 64)  # need not be d
    buckets = config.whole("relative_attention_num_buckets", 32, least=4)
    farthest = config.whole("relative_attention_max_distance", 128, least=buckets // 2 + 1)
    gated = config.choice("feed_forward_proj", "relu", {"relu": False, "gated-gelu": True})
    config.expect(is_gated_act=gated, is_decoder=False)
    kinds = {name: extra for name, extra in ACTIVATIONS.items() if name != "relu"}
    activation = config.choice(
        "dense_act_fn", "gelu_new" if gated else "relu", kinds if gated else {"relu": ()}
    )
    tied = config.flag("tie_word_embeddings", True)
    scaled = config.flag("scale_decoder_outputs", tied)
    depths: dict[Stack, range] = {"encoder": config.layers("num_layers", 6)}
    if config.get("architectures", []) != ["T5EncoderModel"]:
        depths["decoder"] = config.layers("num_decoder_layers", len(depths["encoder"]))

    def attention(key: str) -> dict[str, TensorSource]:
        sources = {f"W_{name}": linear(f"{key}.{name.lower()}", d, inner) for name in "QKV"}
        return sources | {"W_O": linear(f"{key}.o", inner, d)}

    def block(key: str, stack: Stack) -> dict[str, TensorSource]:
        sources = {"gamma_1": stored(f"{key}.0.layer_norm.weight", d)}
        sources |= attention(f"{key}.0.SelfAttention")
        if stack == "decoder":
            sources["gamma_cross"] = stored(f"{key}.1.layer_norm.weight", d)
            sources |= under("cross", attention(f"{key}.1.EncDecAttention"))
        last = f"{key}.{2 if stack == 'decoder' else 1}"
        sources["gamma_2"] = stored(f"{last}.layer_norm.weight", d)
        for name, part in ({"W_1": "wi_0", "W_gate": "wi_1"} if gated else {"W_1": "wi"}).items():
            sources[name] = linear(f"{last}.DenseReluDense.{part}", d, d_ff)
        return sources | {"W_2": linear(f"{last}.DenseReluDense.wo", d_ff, d)}

    names = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
    table = TensorSource(names, (words, d))
    sources = {}
    for stack, depth in depths.items():
        bias = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        sources[f"{stack}.W_E"] = replace(table, keys=(f"{stack}.embed_tokens.weight", *names))
        sources[f"{stack}.W_R"] = stored(bias, buckets, heads)
        for n in depth:
            sources |= under(f"{stack}.{n}", block(f"{stack}.block.{n}.layer", stack))
        sources[f"{stack}.gamma_final"] = stored(f"{stack}.final_layer_norm.weight", d)
    if "decoder" in depths:
        sources["decoder.W_U"] = unembedding(table, tied)
    ffn = ("gated_ffn", *activation) if gated else ()
    end = ("encoder_only",) if "decoder" not in depths else () if scaled else ("unscaled_logits",)
    return LoadPlan(
        kind="t5",
        variants=(*ffn, *end),
        sources=sources,
        settings={
            "heads": heads,
            "eps": config.epsilon("layer_norm_epsilon", 1e-6),
            "buckets": buckets,
            "max_distance": farthest,
        },
        stacks=tuple(depths),
        # Early checkpoints carry a position bias for cross-attention that nothing ever read.
        body=rf"({'|'.join(depths)})\.block\.(?!.*EncDecAttention\.relative_attention_bias)",
        sentences=(
            "translate English to German: I have read the book.",
            "translate English to French: The black cat is sleeping.",
            "translate English to German: The house is wonderful.",
        ),
        start=config.whole("decoder_start_token_id", 0, least=0, most=words - 1),
        ends=config.ids("eos_token_id", 1),
    )
