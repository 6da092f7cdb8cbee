"""Splits a logit into what the embedding, each head and each FFN wrote directly into it.

The logit is followed back along the residual stream. With each norm's scale held at its value in
the run, every step on the way is linear, so a `readout` says what each dim of it adds to the logit.
"""

from dataclasses import dataclass

import numpy as np

from anatomy.core.errors import StepError
from anatomy.numerics.rounding import compare
from anatomy.runtime.experiments import heads
from anatomy.runtime.experiments.prediction import Prediction, logits
from anatomy.runtime.run import Run
from anatomy.trace.graph import NoReplay, reads
from anatomy.trace.nodes import Node, Step, Weight
from anatomy.trace.terms import Symbolic, contracted
from anatomy.trace.variants import replayed


@dataclass(frozen=True, eq=False)
class Contribution:
    step: str
    written: Symbolic  # [dim], or [head, dim] where the step is the sum of its heads' updates
    readout: np.ndarray  # [dim]

    def share(self, readout: Node) -> Symbolic:
        own = range(len(self.written.shape))
        return contracted([(self.written, own), (self.written.of(readout), own[-1:])], own[:-1])

    @property
    def values(self) -> np.ndarray:
        return self.share(Node.of("", self.readout)).node.cells


@dataclass(frozen=True)
class Attribution:
    parts: tuple[Contribution, ...]  # in the order computed
    constant: float  # what biases and the like add, whatever the text
    logit: float  # the run's own, or the difference of two

    @property
    def terms(self) -> dict[str, float]:
        """Each part by the name of its cells, such as `decoder.3.Y head 10`."""
        named = {
            part.step + "".join(f" head {head}" for head in index): float(value)
            for part in self.parts
            for index, value in np.ndenumerate(part.values)
        }
        return named | {"biases": self.constant}

    def check(self) -> tuple[float, bool]:
        """How far the terms' sum is from the logit, and whether that is only rounding."""
        real = self.parts[0].written.dtype if self.parts else float
        return compare([np.array(x, real) for x in self.terms.values()], np.array(self.logit, real))


def attribute(run: Run, prediction: Prediction) -> Attribution:
    root, token = logits(run).node, prediction.token
    signs = np.array([1.0, -1.0])[: len(prediction.words)]
    layers = {layer.output: layer for layer in heads.layers(run)}
    shape = run.recorded.results.vectors.shape
    if not (sources := _vectors_read(root, shape)):
        raise StepError("effects.error.direct")
    slopes, constant = _linear(root, {0: (token,), 1: prediction.words}, signs, sources)
    readouts, parts = dict(zip(sources, slopes, strict=True)), []
    for step in reversed([*run.recorded.steps.values()]):
        if (readout := readouts.get(step)) is None:
            continue
        if passed := _passed_on(step, token, readout):
            readouts |= {source: readouts.get(source, 0) + slope for source, slope in passed[0]}
            constant += passed[1]
            continue
        written = Symbolic.like(step).at(token)
        if layer := layers.get(step.name):
            updates = heads.updates(run, layer, token).computed().named("update")
            bias = run[layer.bias] if layer.bias else np.zeros(shape[1], step.dtype)
            if compare([*updates.node.cells, bias], step.cells[token])[1]:
                written, constant = updates, constant + float(bias @ readout)
        parts.append(Contribution(step.name, written, readout))
    logit = float(root.cells[token, list(prediction.words)] @ signs)
    return Attribution(tuple(parts[::-1]), constant, logit)


def _passed_on(
    step: Step, token: int, readout: np.ndarray
) -> tuple[list[tuple[Node, np.ndarray]], float] | None:
    """The readout of each vector that a sum or a norm reads, and the constant that it adds.

    Any other step is a part in itself: a sublayer's output, or a step that is not linear.
    """
    sources, value = _vectors_read(step, step.shape), step.cells[token]
    if not sources or any(isinstance(x, Weight) and len(x.shape) > 1 for x in reads(step)):
        return None
    rows = [source.cells[token] for source in sources]
    if compare(rows, value)[1]:
        return [(source, readout) for source in sources], 0.0
    slopes, rest = _linear(step, {0: (token,)}, readout, sources)
    terms = np.hstack([*map(np.multiply, slopes, rows), rest]).astype(step.dtype)
    is_linear = compare([*terms], np.array(value @ readout, step.dtype))[1]
    return (list(zip(sources, slopes, strict=True)), rest) if is_linear else None


def _vectors_read(node: Node, shape: tuple[int, ...]) -> list[Node]:
    return [source for source in reads(node) if isinstance(source, Step) and source.shape == shape]


def _linear(
    node: Node, wanted: dict[int, tuple[int, ...]], readout: np.ndarray, sources: list[Node]
) -> tuple[list[np.ndarray], float]:
    """Feeds a node a 1 in each dim of each source in turn, and then only zeros."""
    count, (tokens, dims) = len(sources), sources[0].shape
    units = np.eye(count * dims + 1, count * dims, dtype=node.dtype).reshape(-1, count, 1, dims)
    variants = {
        source: np.broadcast_to(units[:, k], (len(units), tokens, dims))
        for k, source in enumerate(sources)
    }
    try:
        results = replayed(node, wanted, variants, holds_scales=True)[:, 0] @ readout
    except NoReplay:
        results = np.full(len(units), np.nan)  # which no check lets through
    return list((results[:-1] - results[-1]).reshape(count, dims)), float(results[-1])
