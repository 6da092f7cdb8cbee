"""Attention with a bias after each of its four matrices, as in GPT-2 and BERT."""

from anatomy.model import Array, Weights, join_heads, softmax, split_heads


def attention(x: Array, source: Array, w: Weights, mask: Array | None = None) -> Array:
    """The tokens of x ask, and the tokens of source answer. In self-attention they are the same."""
    Q = split_heads(x @ w.W_Q + w.b_Q, w.heads)  # [h, i, c]
    K = split_heads(source @ w.W_K + w.b_K, w.heads)  # [h, j, c]
    V = split_heads(source @ w.W_V + w.b_V, w.heads)  # [h, j, c]
    d_k = Q.shape[-1]
    scores = Q @ K.swapaxes(-1, -2) / d_k**0.5  # [h, i, j]
    if mask is not None:
        masked = scores + mask  # [h, i, j]
        scores = masked
    attn = softmax(scores)  # [h, i, j]
    attn_out = attn @ V  # [h, i, c]
    Y = join_heads(attn_out) @ w.W_O + w.b_O  # [i, d]
    return Y
