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
class Part:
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
    parts: tuple[Part, ...]  # in the order computed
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
    root, token = logits(run, run.recorded.results).node, prediction.token
    signs = np.array([1.0, -1.0])[: len(prediction.words)]
    layers = {layer.output: layer for layer in heads.layers(run)}
    shape = run.recorded.results.vectors.shape
    readouts: dict[Node, np.ndarray] = {}
    parts, constant = [], 0.0

    def follow(node: Node, columns: tuple[int, ...], readout: np.ndarray) -> float:
        """Passes a readout on to the vectors that a node reads, and gives what is left over."""
        sources = _vectors_read(node, shape)
        rows = [source.cells[token] for source in sources]
        if node is not root and compare(rows, node.cells[token])[1]:
            slopes, rest = [readout] * len(sources), 0.0
        else:
            slopes, rest = _linear(node, {0: (token,), 1: columns}, readout, sources)
        for source, slope in zip(sources, slopes, strict=True):
            readouts[source] = readouts.get(source, 0) + slope
        return rest

    if not _vectors_read(root, shape):
        raise StepError("effects.error.direct")
    constant += follow(root, prediction.words, signs)
    for step in reversed([*run.recorded.steps.values()]):
        if (readout := readouts.get(step)) is None:
            continue
        is_sublayer = any(isinstance(x, Weight) and len(x.shape) > 1 for x in reads(step))
        if _vectors_read(step, shape) and not is_sublayer:
            constant += follow(step, tuple(range(shape[1])), readout)
            continue
        written = Symbolic.like(step).at(token)
        if layer := layers.get(step.name):
            updates = heads.updates(run, layer).named("update").at(slice(None), token)
            bias = run[layer.bias] if layer.bias else np.zeros(shape[1], step.dtype)
            if compare([*updates.node.cells, bias], step.cells[token])[1]:
                written, constant = updates, constant + float(bias @ readout)
        parts.append(Part(step.name, written, readout))
    logit = float(root.cells[token, list(prediction.words)] @ signs)
    return Attribution(tuple(parts[::-1]), constant, logit)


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
        raise StepError("effects.error.direct") from None
    return list((results[:-1] - results[-1]).reshape(count, dims)), float(results[-1])
