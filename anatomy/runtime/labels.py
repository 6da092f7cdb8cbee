"""Names the places along a run's axes: its tokens, the vocabulary, and a preset's features."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anatomy.core.catalogue import Language
from anatomy.core.types import Index, Stack
from anatomy.explain.explainer import Explainer
from anatomy.presets import weight_axes
from anatomy.presets.preset import Preset
from anatomy.trace.nodes import Input, Measured, Node


def known_axes(node: Node) -> tuple[str, ...] | None:
    """What runs along the axes of an input or a weight. Other axes are traced back to these."""
    if isinstance(node, Measured):
        return node.meanings
    if isinstance(node, Input):
        stack, _, name = node.name.partition(".")
        return (f"{stack}.token",) if name == "ids" else None
    meanings = weight_axes.axes(node.name, stacked=len(node.shape) == 3)
    if not meanings or len(meanings) != len(node.shape):
        return None
    # A table of positions has no labels to pass on: its rows take on the tokens that they meet.
    return tuple("" if meaning.endswith(".place") else meaning for meaning in meanings)


@dataclass(frozen=True)
class Labels:
    """`node` is `step` itself or one of its parts. A `cell` has -1 for an index that is unknown."""

    preset: Preset
    tokens: Mapping[Stack, Sequence[str]]
    explainer: Explainer

    def along(
        self,
        node: Node,
        axis: int,
        lang: Language,
        lead: Index,
        span: range,
        names: Sequence[str] = (),
    ) -> list[str]:
        """`names` stand in for those of the known axis that this one follows."""
        if axis < 0:  # the missing axis of a vector
            return [""]
        known = (*lead, *[-1] * len(node.shape))[: len(node.shape)]
        meaning, places = self._line(node, node, axis, known, span)
        names = names or self._names(meaning, lang)
        return [names[at] if 0 <= at < len(names) else "" for at in places]

    def of(self, step: Node, node: Node, axis: int, lang: Language, cell: Index) -> str:
        return self._named(step, node, axis, lang, cell)[1]

    def words(
        self, step: Node, lang: Language, node: Node, axis: int, cell: Index
    ) -> tuple[str, str]:
        """A word stands in for its index; the name of a feature only describes it."""
        meaning, label = self._named(step, node, axis, lang, cell)
        if not meaning.endswith((".token", ".word")):
            return "", label
        repeats = meaning.endswith(".token") and self._names(meaning, lang).count(label) > 1
        return (f"{label}({cell[axis]})" if repeats else label), ""

    def _named(
        self, step: Node, node: Node, axis: int, lang: Language, cell: Index
    ) -> tuple[str, str]:
        meaning, (at,) = self._line(step, node, axis, cell, [cell[axis]])
        names = self._names(meaning, lang)
        return meaning, names[at] if 0 <= at < len(names) else ""

    def _line(
        self, step: Node, node: Node, axis: int, cell: Index, span: Sequence[int]
    ) -> tuple[str, list[int]]:
        """The known axis that this one follows, and where each of `span` lies on it."""
        place = self.explainer.places(step, node)[axis]
        others = (*cell[:axis], 0, *cell[axis + 1 :])
        if place is None or any(k and at < 0 for k, at in zip(place.strides, others, strict=True)):
            return "", [-1] * len(span)
        start = place.offset + sum(map(operator.mul, place.strides, others))
        return place.meaning, [place.looked_up(start + place.strides[axis] * at) for at in span]

    def _names(self, meaning: str, lang: Language) -> Sequence[str]:
        for stack, tokenizer in self.preset.tokenizers.items():
            if meaning == f"{stack}.token":
                return self.tokens[stack]
            if meaning == f"{stack}.word":
                return tokenizer.vocabulary
        return [phrase.text(lang) for phrase in self.preset.labels.get(meaning, ())]
