"""Reads the config of BERT."""

from anatomy.checkpoints.config import Config
from anatomy.checkpoints.plan import (
    ACTIVATIONS,
    MAX_TOKENS,
    LoadPlan,
    TaskHead,
    TensorSource,
    linear,
    norm,
    stored,
    under,
    unembedding,
)


def plan(config: Config) -> LoadPlan:
    config.expect(is_decoder=False, position_embedding_type="absolute")
    words = config.whole("vocab_size", 30522)
    places = config.whole("max_position_embeddings", 512)
    segments = config.whole("type_vocab_size", 2)
    d = config.whole("hidden_size", 768)
    d_ff = config.whole("intermediate_size", 3072)
    activation = config.choice("hidden_act", "gelu", ACTIVATIONS)

    def dense(name: str, key: str, inputs: int, outputs: int) -> dict[str, TensorSource]:
        bias = stored(f"{key}.bias", outputs)
        return {f"W_{name}": linear(key, inputs, outputs), f"b_{name}": bias}

    def block(key: str) -> dict[str, TensorSource]:
        return {
            **dense("Q", f"{key}.attention.self.query", d, d),
            **dense("K", f"{key}.attention.self.key", d, d),
            **dense("V", f"{key}.attention.self.value", d, d),
            **dense("O", f"{key}.attention.output.dense", d, d),
            **norm("1", f"{key}.attention.output.LayerNorm", d),
            **dense("1", f"{key}.intermediate.dense", d, d_ff),
            **dense("2", f"{key}.output.dense", d_ff, d),
            **norm("2", f"{key}.output.LayerNorm", d),
        }

    table = stored("embeddings.word_embeddings.weight", words, d)
    tied = config.get("tie_word_embeddings", True)
    head = {
        **dense("head", "cls.predictions.transform.dense", d, d),
        **norm("head", "cls.predictions.transform.LayerNorm", d),
        "W_U": unembedding(table, bool(tied), "cls.predictions.decoder.weight"),
        "b_U": TensorSource(("cls.predictions.decoder.bias", "cls.predictions.bias"), (words,)),
    }
    sources = {
        "W_E": table,
        "W_P": stored("embeddings.position_embeddings.weight", places, d),
        "W_S": stored("embeddings.token_type_embeddings.weight", segments, d),
        **norm("embed", "embeddings.LayerNorm", d),
    }
    for n in config.layers("num_hidden_layers", 12):
        sources |= under(str(n), block(f"encoder.layer.{n}"))
    return LoadPlan(
        kind="bert",
        variants=activation,
        sources=under("encoder", sources),
        settings={
            "heads": config.heads("num_attention_heads", 12, d),
            "eps": config.epsilon("layer_norm_eps", 1e-12),
        },
        stacks=("encoder",),
        body=r"encoder\.",
        sentences=(
            "The cat drank the milk because it was hungry.",
            "She sat on the bank of the river.",
            "She paid the money into the bank.",
            "The dog barked. [SEP] It wanted food.",
        ),
        max_tokens=min(places, MAX_TOKENS),
        head=TaskHead(
            ("masked_words", "relu_head") if "relu" in activation else ("masked_words",),
            under("encoder", head),
            ("The capital of France is [MASK].", "日本の首都は[MASK]京です。"),
        ),
    )
