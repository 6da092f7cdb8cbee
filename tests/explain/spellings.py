"""Edits that nobody designed for, as (text in the model, what a teacher puts in its place)."""

SCORES = "scores = Q @ K.swapaxes(-1, -2) / d_k**0.5  # [h, i, j]"
SOFTMAX = "attn = softmax(scores)  # [h, i, j]"
NORM = "return (x - mean) / np.sqrt(var + eps) * gamma + beta"
GELU = "ffn_h = gelu(ffn_pre)  # [i, n]"
MIX = "attn_out = attn @ V  # [h, i, c]"
OUTPUT = "Y = join_heads(attn_out) @ w.W_O  # [i, d]"
SUM = "X = E + P  # [i, d]"


def lines(*statements):
    return "\n    ".join(statements)


def scores(formula, *before):
    return SCORES, lines(*before, f"scores = {formula}  # [h, i, j]"), "scores"


def before_softmax(*statements):
    return SOFTMAX, lines("T = len(x)", *statements, SOFTMAX), "attn"


def rope(*statements):
    angles = "angle = np.arange(len(x))[:, None] * 10000 ** (-np.arange(0, d_k, 2) / d_k)"
    body = [f"    {line}" for line in statements]
    rotate = ["def rotate(z):", *body, "Q, K = rotate(Q), rotate(K)  # [h, i, c]"]
    return SCORES, lines(angles, "cos, sin = np.cos(angle), np.sin(angle)", *rotate, SCORES), "Q_2"


def activation(formula):
    return GELU, f"ffn_h = {formula}  # [i, n]", "ffn_h"


def norm(formula):
    return NORM, f"return {formula}", "ln1_out"


EDITS = {
    "no scaling": scores("Q @ K.transpose(0, 2, 1)"),
    "np.sqrt": scores("np.matmul(Q, K.mT) / np.sqrt(d_k)"),
    "math.sqrt": scores("Q @ K.mT * (1.0 / math.sqrt(d_k))", "import math"),
    "inverse root": scores("Q @ K.mT * scale", "scale = d_k**-0.5"),
    "float()": scores("Q @ K.mT / float(d_k) ** 0.5"),
    "einsum": scores("np.einsum('hic,hjc->hij', Q, K) / Q.shape[-1] ** 0.5"),
    "einsum with dots": scores("np.einsum('...ic,...jc', Q, K)"),
    "broadcast product": scores("(Q[:, :, None] * K[:, None]).sum(-1)"),
    "head by head": scores("np.stack([q.dot(k.T) for q, k in zip(Q, K)])"),
    "cosine": scores(
        "unit(Q) @ unit(K).mT",
        "unit = lambda z: z / (np.linalg.norm(z, axis=-1, keepdims=True) + 1e-9)",
    ),
    "soft cap": scores("30 * np.tanh(Q @ K.mT / 30)"),
    "hide a column": before_softmax("scores[:, :, 0] = -np.inf"),
    "hide through a view": before_softmax("scores[0][:, 2] = float('-inf')"),
    "where and tril": before_softmax(
        "scores = np.where(np.tril(np.ones((T, T))) == 1, scores, -np.inf)"
    ),
    "add triu": before_softmax("scores += np.triu(np.full((T, T), -np.inf), k=1)"),
    "boolean mask": before_softmax(
        "future = np.triu(np.ones((T, T), dtype=bool), 1)", "scores[:, future] = -1e9"
    ),
    "tri": before_softmax("scores = scores + (1 - np.tri(T)) * -1e10"),
    "triu_indices": before_softmax(
        "rows, columns = np.triu_indices(T, 1)", "scores[:, rows, columns] = -np.inf"
    ),
    "no self": before_softmax("scores = scores - 1e9 * np.eye(T)"),
    "fill_diagonal": before_softmax("for head in scores:", "    np.fill_diagonal(head, -np.inf)"),
    "mask row by row": before_softmax("for i in range(T):", "    scores[:, i, i + 1 :] = -np.inf"),
    "alibi": before_softmax(
        "at = np.arange(T)",
        "slope = 2.0 ** -np.arange(1, w.heads + 1)",
        "scores = scores - slope[:, None, None] * abs(at[:, None] - at)",
    ),
    "outer distance": before_softmax(
        "scores -= 0.5 * np.abs(np.subtract.outer(np.arange(T), np.arange(T)))"
    ),
    "meshgrid distance": before_softmax(
        "a, b = np.meshgrid(np.arange(T), np.arange(T))", "scores = scores - (a - b) ** 2"
    ),
    "distance in a loop": before_softmax(
        "for i in range(T):",
        "    for j in range(T):",
        "        scores[:, i, j] -= 0.5 * abs(i - j)",
    ),
    "silence a head": (MIX, lines("attn[1] = 0", MIX), "attn_out"),
    "silence by factor": (OUTPUT, lines("attn_out[0] *= 0", OUTPUT), "Y"),
    "silence by list": (
        OUTPUT,
        lines("attn_out = attn_out * np.array([1, 0])[:, None, None]", OUTPUT),
        "Y",
    ),
    "silence in W_O": (OUTPUT, lines("w.W_O[8:] = 0", OUTPUT), "Y"),
    "concatenate heads": (
        OUTPUT,
        "Y = np.concatenate(list(attn_out), axis=-1) @ w.W_O  # [i, d]",
        "Y",
    ),
    "hard attention": (
        SOFTMAX,
        "attn = (scores == scores.max(-1, keepdims=True)).astype(float)  # [h, i, j]",
        "attn",
    ),
    "one-hot attention": (SOFTMAX, "attn = np.eye(len(x))[scores.argmax(-1)]  # [h, i, j]", "attn"),
    "top two": before_softmax(
        "second = np.sort(scores, axis=-1)[..., -2:-1]",
        "scores = np.where(scores >= second, scores, -np.inf)",
    ),
    "softmax in loops": (
        SOFTMAX,
        lines(
            "import math",
            "attn = np.zeros(scores.shape)",
            "for h, i, j in np.ndindex(attn.shape):",
            "    attn[h, i, j] = math.exp(scores[h, i, j]) / sum(map(math.exp, scores[h, i]))",
            "attn = attn  # [h, i, j]",
        ),
        "attn",
    ),
    "linspace": (SUM, "X = E + np.linspace(-1, 1, len(E))[:, None]  # [i, d]", "X"),
    "no names": (
        lines(SOFTMAX, MIX),
        "attn_out = softmax(scores / 2) @ V  # [h, i, c]",
        "attn_out",
    ),
    "rope by slices": rope(
        "out = np.empty_like(z)",
        "out[..., 0::2] = z[..., 0::2] * cos - z[..., 1::2] * sin",
        "out[..., 1::2] = z[..., 0::2] * sin + z[..., 1::2] * cos",
        "return out",
    ),
    "rope by halves": rope(
        "a, b = np.split(z, 2, axis=-1)",
        "return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1)",
    ),
    "rope by stacking": rope(
        "a, b = z[..., ::2], z[..., 1::2]",
        "return np.stack([a * cos - b * sin, a * sin + b * cos], -1).reshape(z.shape)",
    ),
    "rope by repeating": rope(
        "swapped = z.reshape(*z.shape[:2], -1, 2)[..., ::-1].reshape(z.shape)",
        "sign = np.tile([-1, 1], d_k // 2)",
        "return z * np.repeat(cos, 2, -1) + sign * swapped * np.repeat(sin, 2, -1)",
    ),
    "rope by complex numbers": rope(
        "turned = (z[..., :4] + 1j * z[..., 4:]) * np.exp(1j * angle)",
        "return np.concatenate([turned.real, turned.imag], -1)",
    ),
    "relu": activation("np.maximum(0, ffn_pre)"),
    "relu by product": activation("ffn_pre * (ffn_pre > 0)"),
    "relu by clip": activation("ffn_pre.clip(min=0)"),
    "leaky relu": activation("np.where(ffn_pre > 0, ffn_pre, 0.01 * ffn_pre)"),
    "silu": activation("ffn_pre / (1 + np.exp(-ffn_pre))"),
    "relu in place": (
        GELU,
        lines("ffn_h = ffn_pre.copy()", "ffn_h[ffn_h < 0] = 0  # [i, n]"),
        "ffn_h",
    ),
    "gelu of a product": (GELU, "ffn_h = gelu(x @ w.W_1 + w.b_1)  # [i, n]", "ffn_h"),
    "dropout": activation("gelu(ffn_pre) * (np.random.rand(*ffn_pre.shape) > 0.1) / 0.9"),
    "rounded": activation("gelu(ffn_pre).round(1)"),
    "rms norm": norm("x / np.sqrt(np.mean(np.square(x), axis=-1, keepdims=True) + eps) * gamma"),
    "rms by norm": norm("x / np.linalg.norm(x, axis=-1, keepdims=True) * x.shape[-1] ** 0.5"),
    "std": norm("(x - mean) / (x.std(axis=-1, keepdims=True, ddof=1) + eps)"),
    "batch norm": norm("(x - x.mean(0)) / np.sqrt(x.var(0) + eps)"),
    "roll": (SUM, "X = E + np.roll(P, 1, axis=0)  # [i, d]", "X"),
    "reversed": (SUM, "X = E + P[::-1]  # [i, d]", "X"),
    "shifted by padding": (SUM, "X = E + np.pad(E, ((1, 0), (0, 0)))[:-1]  # [i, d]", "X"),
    "shuffled": (SUM, "X = E + P[[2, 0, 4, 1, 3]]  # [i, d]", "X"),
    "running mean": (
        SUM,
        "X = np.cumsum(E, axis=0) / np.arange(1, len(E) + 1)[:, None]  # [i, d]",
        "X",
    ),
    "asarray": (SUM, "X = np.asarray(E) * E.max().item() + P  # [i, d]", "X"),
    "fourier": (SUM, "X = np.fft.fft(E + P, axis=0).real  # [i, d]", "X"),
    "single precision": (SUM, "X = (E + P).astype(np.float32)  # [i, d]", "X"),
}
