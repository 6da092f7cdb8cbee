"""Says how a checkpoint becomes a preset: its options, and which tensor is which weight."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from anatomy.core.types import Stack

MAX_TOKENS = 512


@dataclass(frozen=True)
class TensorSource:
    """The location of a weight in a checkpoint's tensors."""

    keys: tuple[str, ...]  # the first of these that the checkpoint has
    shape: tuple[int, ...]  # as stored
    transposed: bool = False  # PyTorch's Linear stores [out, in]
    columns: tuple[int, int] | None = None  # GPT-2 stores Q, K and V side by side


@dataclass(frozen=True)
class TaskHead:
    """A part on top of the model, which a checkpoint may have been saved without."""

    variants: tuple[str, ...]
    sources: Mapping[str, TensorSource]
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class LoadPlan:
    kind: str  # its module in anatomy/models/
    variants: tuple[str, ...]
    sources: Mapping[str, TensorSource]
    settings: Mapping[str, int | float]
    stacks: tuple[Stack, ...]
    # A tensor whose key matches this would take part in the forward pass, so it must be used.
    body: str
    sentences: tuple[str, ...]
    max_tokens: int = MAX_TOKENS
    start: int | None = None  # the id that an encoder-decoder's decoder begins with
    ends: tuple[int, ...] = ()  # any of these ids ends a generation
    head: TaskHead | None = None

    def with_head(self, head: TaskHead) -> "LoadPlan":
        return replace(
            self,
            variants=self.variants + head.variants,
            sources={**self.sources, **head.sources},
            sentences=self.sentences + head.sentences,
        )


ACTIVATIONS: dict[str, tuple[str, ...]] = {
    "gelu_new": ("tanh_gelu",),
    "gelu_fast": ("tanh_gelu",),
    "gelu_pytorch_tanh": ("tanh_gelu",),
    "gelu": ("exact_gelu",),
    "relu": ("relu",),
}


def stored(key: str, *shape: int) -> TensorSource:
    return TensorSource((key,), shape)


def linear(key: str, inputs: int, outputs: int) -> TensorSource:
    return TensorSource((f"{key}.weight",), (outputs, inputs), transposed=True)


def norm(name: str, key: str, width: int) -> dict[str, TensorSource]:
    """The first BERT checkpoints call a LayerNorm's weights gamma and beta."""
    return {
        f"gamma_{name}": TensorSource((f"{key}.weight", f"{key}.gamma"), (width,)),
        f"beta_{name}": TensorSource((f"{key}.bias", f"{key}.beta"), (width,)),
    }


def unembedding(table: TensorSource, tied: bool, key: str = "lm_head.weight") -> TensorSource:
    return TensorSource((key, *(table.keys if tied else ())), table.shape, transposed=True)


def under(group: str, sources: Mapping[str, TensorSource]) -> dict[str, TensorSource]:
    return {f"{group}.{name}": source for name, source in sources.items()}
