"""Counts a Transformer's parameters, from its sizes or from its weights."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from anatomy.runtime.sampling import check_whole

MAX_SIZE = 10**9

# The part that each matrix belongs to, in the order of the forward pass.
PARTS = {
    "W_E": "embedding",
    "W_Q": "query",
    "W_K": "key",
    "W_V": "value",
    "W_O": "output",
    "W_router": "router",
    "W_1": "up",
    "W_gate": "gate",
    "W_2": "down",
    "W_U": "unembedding",
}
_IN_AN_EXPERT = ("up", "gate", "down")


@dataclass(frozen=True)
class Sizes:
    vocab: int
    d_model: int
    layers: int
    heads: int
    d_head: int
    d_ff: int
    encoder_layers: int = 0  # with an encoder, each decoder block has cross-attention too
    tied: bool = False  # one table serves as every embedding and as the unembedding
    kv_heads: int = 0  # how many heads have keys and values of their own; 0 is all
    gated: bool = False  # the FFN has a third matrix, as with SwiGLU
    experts: int = 1  # FFNs in a block; with more than one there is a router too
    active: int = 1  # of those, how many a token goes through


@dataclass(frozen=True)
class WeightCount:
    name: str
    matrices: int  # Q, K and V count once for each head
    parameters: int


@dataclass(frozen=True)
class Count:
    parts: tuple[WeightCount, ...]
    norms: int  # their gains
    idle: int = 0  # in the experts that a token does not go through
    other: int | None = None  # biases, gains, positions and segments, which sizes do not give

    @property
    def total(self) -> int:
        """The parameters in the matrices."""
        return sum(part.parameters for part in self.parts)

    @property
    def with_norms(self) -> int:
        return self.total + self.norms

    @property
    def active(self) -> int:
        """Of `with_norms`, those outside the idle experts."""
        return self.with_norms - self.idle

    @property
    def matrices(self) -> int:
        return sum(part.matrices for part in self.parts)


FAMOUS = {
    "base": Sizes(37_000, 512, 6, 8, 64, 2048, encoder_layers=6, tied=True),
    "gpt2": Sizes(50_257, 768, 12, 12, 64, 3072, tied=True),
    "gpt3": Sizes(50_257, 12_288, 96, 96, 128, 49_152),
    "llama3": Sizes(128_256, 4096, 32, 32, 128, 14_336, kv_heads=8, gated=True),
    "mixtral": Sizes(32_000, 4096, 32, 32, 128, 14_336, 0, False, 8, True, experts=8, active=2),
}


def factors(sizes: Sizes) -> dict[str, tuple[int, int, int]]:
    """For each part: how many matrices it has, and the rows and columns of each."""
    s = sizes
    attentions = s.encoder_layers + s.layers * (2 if s.encoder_layers else 1)
    ffns = (s.encoder_layers + s.layers) * s.experts
    return {
        "embedding": (2 if s.encoder_layers and not s.tied else 1, s.vocab, s.d_model),
        "query": (attentions * s.heads, s.d_model, s.d_head),
        "key": (attentions * (s.kv_heads or s.heads), s.d_model, s.d_head),
        "value": (attentions * (s.kv_heads or s.heads), s.d_model, s.d_head),
        "output": (attentions, s.heads * s.d_head, s.d_model),
        **({"router": (ffns // s.experts, s.d_model, s.experts)} if s.experts > 1 else {}),
        "up": (ffns, s.d_model, s.d_ff),
        **({"gate": (ffns, s.d_model, s.d_ff)} if s.gated else {}),
        "down": (ffns, s.d_ff, s.d_model),
        "unembedding": (0 if s.tied else 1, s.d_model, s.vocab),
    }


def count_parameters(**sizes: int) -> Count:
    """A decoder, or an encoder-decoder. The keywords are the fields of `Sizes`."""
    given = Sizes(**sizes)  # type: ignore[arg-type]
    most = {"kv_heads": given.heads, "active": given.experts}
    for name, size in vars(given).items():
        if name not in ("tied", "gated"):
            least = 0 if name in ("encoder_layers", "kv_heads") else 1
            check_whole(name, size, least=least, most=most.get(name, MAX_SIZE))
    # Python's integers, because numpy's would overflow.
    s = Sizes(**{name: int(size) for name, size in vars(given).items()})  # type: ignore[arg-type]
    parts = tuple(
        WeightCount(name, n, n * rows * across) for name, (n, rows, across) in factors(s).items()
    )
    # One for each sublayer. A lone decoder is taken to be pre-LN, with one more at its end.
    norms = 2 * s.encoder_layers + 3 * s.layers if s.encoder_layers else 2 * s.layers + 1
    return Count(parts, norms * s.d_model, _idle(parts, s.experts, s.active))


def count_sizes(sizes: Sizes) -> Count:
    return count_parameters(**asdict(sizes))


def count_weights(
    weights: Mapping[str, np.ndarray], heads: int, kv_heads: int = 0, active: int = 1
) -> Count:
    """Every number that a model stores. A table that serves twice counts once."""
    found: dict[str, list[np.ndarray]] = {part: [] for part in PARTS.values()}
    other = norms = 0
    for name, weight in sorted(weights.items(), key=lambda item: item[0].endswith("W_U")):
        part = PARTS.get(short := name.rpartition(".")[2])
        if part is None:
            other += weight.size
            norms += weight.size * short.startswith("gamma")
        elif part not in ("embedding", "unembedding") or not any(
            np.may_share_memory(weight, table) for table in found["embedding"]
        ):
            found[part].append(weight)
    experts = found["router"][0].shape[-1] if found["router"] else 1
    pieces = {"query": heads, "key": kv_heads or heads, "value": kv_heads or heads}
    pieces |= dict.fromkeys(_IN_AN_EXPERT, experts)
    parts = tuple(
        WeightCount(part, len(arrays) * pieces.get(part, 1), sum(array.size for array in arrays))
        for part, arrays in found.items()
        if arrays or part not in ("gate", "router")
    )
    return Count(parts, norms, _idle(parts, experts, min(active, experts)), other)


def _idle(parts: tuple[WeightCount, ...], experts: int, active: int) -> int:
    in_experts = sum(part.parameters for part in parts if part.name in _IN_AN_EXPERT)
    return in_experts // experts * (experts - active)
