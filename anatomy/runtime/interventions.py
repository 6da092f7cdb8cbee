"""Applies interventions where their steps are recorded, and says why one no longer fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from anatomy.core.intervention import AxisSpan, Intervention
from anatomy.core.phrase import Phrase, said
from anatomy.core.types import Region, Stack
from anatomy.explain.letters import letters
from anatomy.presets.preset import Preset
from anatomy.trace.nodes import Node, Outside, Replaced, Step
from anatomy.trace.record import Replace
from anatomy.trace.terms import Symbolic


@dataclass(frozen=True)
class Context:
    """The words and features that a pass has along its axes."""

    preset: Preset
    ids: Mapping[Stack, Sequence[int]]

    def names(self, meaning: str, places: slice) -> tuple[str, ...]:
        for stack, tokenizer in self.preset.tokenizers.items():
            if meaning == f"{stack}.token":
                return tuple(tokenizer.vocabulary[each] for each in self.ids[stack][places])
            if meaning == f"{stack}.word":
                return tuple(tokenizer.vocabulary[places])
        return tuple(filter(None, (x.text() for x in self.preset.labels.get(meaning, ())[places])))

    def misfit(self, intervention: Intervention, step: Step | None) -> Phrase | None:
        """Why it cannot be applied to the step of its name, if it cannot."""
        if step is None:
            return said("intervention.misfit.step")
        spans, extents = intervention.spans, intervention.array.shape or (1,) * len(step.shape)
        if tuple(span.letter for span in spans) != letters(step):
            return said("intervention.misfit.shape")
        for span, size, extent in zip(spans, step.shape, extents, strict=True):
            if span.names and (now := self.names(span.meaning, span.places)) != span.names:
                key = "words" if span.is_of_tokens else "feature"
                then, found = (" ".join(names) or "—" for names in (span.names, now))
                return said(f"intervention.misfit.{key}", then=then, now=found)
            is_resized = size != span.size and not (span.names or span.is_of_tokens)
            is_free = span.is_whole and extent == 1
            if (is_resized and not is_free) or max(span.start + extent, span.stop or 0) > size:
                return said(f"intervention.misfit.{'length' if span.is_of_tokens else 'shape'}")
        if intervention.how == "mean" and not any(span.is_of_tokens for span in spans):
            return said("intervention.misfit.shape")
        return None

    def replacements(self, interventions: Sequence[Intervention]) -> dict[str, Replace]:
        """What a pass calls at each step that has an intervention switched on."""

        def replace(name: str, step: Step, node: Node) -> Node:
            own = (each for each in interventions if each.is_on and each.step == name)
            for number, each in enumerate(x for x in own if not self.misfit(x, step)):
                if number:  # a name keeps each formula to one intervention
                    node = Replaced.of(f"changed_{number}", node.cells, (node,), node.line)
                node = applied(node, each)
            return node

        return {each.step: partial(replace, each.step) for each in interventions if each.is_on}


def applied(node: Node, intervention: Intervention) -> Node:
    """The node that has the intervention's values in its cells, and `node`'s in all others."""
    old = Symbolic(node, node.line, node.dtype)
    if intervention.how == "mean":
        axis = [span.is_of_tokens for span in intervention.spans].index(True)
        new = old.reduced("mean", [axis])
    else:
        new = _given(old, intervention)
        new = old + new if intervention.how == "add" else new
    tests = [test for axis in enumerate(intervention.spans) for test in _tests(old, *axis)]
    if not tests:
        return new.spread(node.shape).node
    return reduce(lambda a, b: a.call("logical_and", b), tests).call("where", new, old).node


def _given(old: Symbolic, intervention: Intervention) -> Symbolic:
    """The values in their places, so that a formula reads them at the cell's own index."""
    array = intervention.array.astype(old.dtype)
    if array.size == 1:
        return old.of(array.item())
    margins = [
        (span.start, size - span.start - extent) if extent > 1 else (0, 0)
        for span, size, extent in zip(intervention.spans, old.shape, array.shape, strict=True)
    ]
    table = Outside.of("", np.pad(array, margins), line=old.line, note="intervention.note.given")
    return old.of(table).named("direction" if intervention.how == "add" else "given")


def _tests(old: Symbolic, axis: int, span: AxisSpan) -> list[Symbolic]:
    size = old.shape[axis]
    place = old.places(size).reshaped((size, *[1] * (len(old.shape) - axis - 1)))
    if span.stop == span.start + 1:
        return [place.call("equal", span.start)]
    bounds = ("greater_equal", span.start), ("less", span.stop != size and span.stop)
    return [place.call(test, bound) for test, bound in bounds if bound]


def region_of(intervention: Intervention, shape: Sequence[int]) -> Region:
    start = tuple(span.start for span in intervention.spans)
    stop = (span.stop or size for span, size in zip(intervention.spans, shape, strict=True))
    return Region(intervention.step, start, tuple(stop))
