"""Logits only: with tens of thousands of words, softmax is kept for the row that is drawn from."""

from anatomy.model import Array, Weights


def unembed(x: Array, w: Weights) -> Array:
    logits = x @ w.W_U  # [i, v]
    return logits
