"""BERT's input: a word, a position and a segment, added and then normalised."""

import numpy as np

from anatomy.model import Array, Weights, layer_norm, positions


def embed(ids: Array, w: Weights) -> Array:
    E = w.W_E[ids]  # [i, d]
    P = positions(len(ids), w)  # [i, d]
    segments = np.zeros(len(ids), int)  # one text, so every token is in segment 0
    S = w.W_S[segments]  # [i, d]
    X = E + P + S  # [i, d]
    ln_embed_out = layer_norm(X, w.gamma_embed, w.beta_embed, w.eps)  # [i, d]
    return ln_embed_out
