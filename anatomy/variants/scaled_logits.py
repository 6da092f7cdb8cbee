"""The first T5 unembeds with its embedding table, and scales the vector down to suit it."""

from anatomy.model import Array, Weights


def unembed(x: Array, w: Weights) -> Array:
    d_model = x.shape[-1]
    logits = (x / d_model**0.5) @ w.W_U  # [i, v]
    return logits
