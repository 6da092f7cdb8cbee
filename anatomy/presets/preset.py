"""A model's data: its weights, tokenizers, labels and descriptions."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from anatomy import models
from anatomy.core.errors import TextError
from anatomy.core.phrase import Phrase
from anatomy.core.types import Family, Origin, Stack


class Tokenizer(Protocol):
    @property
    def vocabulary(self) -> Sequence[str]:
        """A readable label for each id."""

    @property
    def end(self) -> int | None:
        """The id that ends a generation."""

    def encode(self, text: str) -> list[int]:
        """Ids for a text as people type it, with any start or end token that the model expects."""

    def labels(self, ids: Sequence[int]) -> list[str]:
        """A label for each token of a sequence."""

    def decode(self, ids: Sequence[int]) -> str:
        """The text of these ids, without start and end tokens."""


def can_read(tokenizer: Tokenizer, text: str) -> bool:
    with suppress(TextError):
        return bool(tokenizer.encode(text))
    return False


Turn = Mapping[str, str]  # its "role" and its "content"


@dataclass(frozen=True)
class ChatTemplate:
    render: Callable[[Sequence[Turn]], str]  # up to where the assistant's reply begins
    ends: tuple[int, ...]  # ids that end a turn


@dataclass(frozen=True, eq=False)
class Preset:
    name: str
    origin: Origin
    # By dotted name: "encoder.W_E", "encoder.0.W_Q", "decoder.1.cross.W_K", "decoder.W_U".
    weights: Mapping[str, np.ndarray]
    # Numbers that the code reads from any group of weights: "heads" and "eps" at least.
    settings: Mapping[str, int | float]
    tokenizers: Mapping[Stack, Tokenizer]
    variants: tuple[str, ...] = ()
    max_tokens: int = 64
    title: Phrase = field(default_factory=Phrase)
    description: Phrase = field(default_factory=Phrase)
    sentences: tuple[str, ...] = ()
    # A short name for each place along an axis, by the axis's name in `presets.weight_axes`:
    # "encoder.dim", "encoder.0.query", "encoder.0.value", "encoder.0.neuron".
    labels: Mapping[str, tuple[Phrase, ...]] = field(default_factory=dict)
    # A sentence on what each of those places is for, under the same names.
    purposes: Mapping[str, tuple[Phrase, ...]] = field(default_factory=dict)
    # The Python that made the weights, where there is one.
    recipe: str | None = None
    printed: str = ""  # by an edited recipe, as it ran
    other_ends: tuple[int, ...] = ()  # ids that end a generation as the decoder's `end` does
    # Reads a checkpoint's template, if it has one. Only a chat needs its files.
    chat_template: Callable[[], ChatTemplate | None] | None = None
    architecture: str = models.TRANSFORMER  # the module that runs it

    @property
    def source(self) -> str:
        """The model's code as one file, before any edit."""
        return models.source(self.architecture, self.variants)

    @property
    def input_tokenizer(self) -> Tokenizer:
        """The tokenizer that reads the user's text: the encoder's, if there is one."""
        return self.tokenizers.get("encoder") or self.tokenizers["decoder"]

    @property
    def family(self) -> Family:
        if len(self.tokenizers) == 2:
            return "encoder-decoder"
        return next(iter(self.tokenizers))
