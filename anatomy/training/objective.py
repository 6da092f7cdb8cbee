"""A batch's mean loss and its gradient: by replay where that is right, else text by text."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from anatomy.core.types import Stack
from anatomy.gradients.graph import Gradients
from anatomy.runtime.execution import Recorded
from anatomy.runtime.model import Model
from anatomy.trace.graph import NoReplay, behind
from anatomy.trace.nodes import Input, Node
from anatomy.training.batches import Batch
from anatomy.training.replay.program import Replay
from anatomy.training.replay.tape import Pool

_TOLERANCES = {np.float32: 1e-3, np.float64: 1e-8}  # of the gradient's length, quickest first


@dataclass(frozen=True)
class _Compiled:
    names: list[str]  # of the inputs that it takes
    replay: Replay


class Objective:
    """`weights` holds all of the model's weights as one vector, which an optimiser may change.

    A result is one vector too: the loss, and then its gradient.
    """

    def __init__(self, model: Model, batch: int) -> None:
        self._model, self._batch = model, batch
        self.weights = np.concatenate(
            [x.ravel() for x in model.preset.weights.values()], dtype=float
        )
        self.slow_line: int | None = None  # where the code branches on its data; 0 if not known
        self._pool: Pool = defaultdict(list)
        self._precisions = iter(_TOLERANCES)
        self._next_precision()

    def named(self, vector: np.ndarray) -> dict[str, np.ndarray]:
        """Views of a vector of weights, or of their gradients."""
        arrays, start = {}, 0
        for name, array in self._model.preset.weights.items():
            arrays[name] = vector[start : start + array.size].reshape(array.shape)
            start += array.size
        return arrays

    def model(self, weights: np.ndarray) -> Model:
        preset = replace(self._model.preset, weights=self.named(weights.copy()))
        return Model(preset, self._model.source)

    def __call__(self, batch: Batch, gradient: bool = True, check: bool = False) -> np.ndarray:
        """A replay is checked when it is made, and again whenever `check` is set."""
        while self.slow_line is None:
            try:
                compiled = self._compiled_for(batch, check)
            except NoReplay as refusal:
                self.slow_line = refusal.line
                break
            if compiled:
                result = self._replayed(compiled, batch, gradient)
                # What overflows in single precision may not in double.
                if self._result.dtype == float or math.isfinite(result @ result):
                    return result
            self._next_precision()
        return self._text_by_text(batch, gradient)

    def _next_precision(self) -> None:
        """Moves from single precision to double, and after that to running text by text."""
        self._compiled: dict[tuple[int, ...], _Compiled] = {}
        if real := next(self._precisions, None):
            self._tolerance = _TOLERANCES[real]
            self._read, self._result = (
                np.zeros(len(self.weights), real),
                np.zeros(len(self.weights) + 1, real),
            )
        else:
            self.slow_line = 0

    def _compiled_for(self, batch: Batch, check: bool) -> _Compiled | None:
        lengths = tuple(rows.shape[1] for rows in batch.values())
        if lengths not in self._compiled:
            self._compiled[lengths], check = self._compile(text_at(batch, 0)), True
        compiled = self._compiled[lengths]
        if check:  # on the text that is least like the recorded one
            changes = sum((rows != rows[0]).sum(1) for rows in batch.values())
            text = text_at(batch, int(np.argmax(changes)))
            plain, replayed = self._one(text, True), self._replayed(compiled, text, True)
            for part in (slice(1), slice(1, None)):
                error = np.linalg.norm(replayed[part] - plain[part])
                if np.isfinite(plain).all() and not error <= self._tolerance * (
                    np.linalg.norm(plain[part]) + 0.01
                ):
                    return None
        return compiled

    def _compile(self, text: Batch) -> _Compiled:
        recorded = record(self.model(self.weights), text)
        steps = (step for step in recorded.steps.values() if "next_token" not in step.functions)
        if lines := [step.decision for step in steps if step.decision]:
            raise NoReplay(lines[0])
        loss, *gradients = _results(recorded)
        places = [self._result[:1].reshape(()), *self.named(self._result[1:]).values()]
        inputs = [node for node in behind(loss) if isinstance(node, Input)]
        weights = {recorded.weights[name]: x for name, x in self.named(self._read).items()}
        totals = list(zip([loss, *gradients], places, strict=True))
        replay = Replay(inputs, weights, totals, self._batch, self._pool)
        return _Compiled([node.name for node in inputs], replay)

    def _replayed(self, compiled: _Compiled, batch: Batch, gradient: bool) -> np.ndarray:
        self._read[...] = self.weights
        compiled.replay([batch[name] for name in compiled.names], only_first=not gradient)
        return np.divide(self._result[: None if gradient else 1], self._batch, dtype=float)

    def _text_by_text(self, batch: Batch, gradient: bool) -> np.ndarray:
        _, places, counts = np.unique(np.hstack([*batch.values()]), True, False, True, axis=0)
        results = [self._one(text_at(batch, place), gradient) for place in places]
        mean: np.ndarray = np.average(results, 0, counts)
        return mean

    def _one(self, text: Batch, gradient: bool) -> np.ndarray:
        recorded = record(self.model(self.weights), text)
        nodes = _results(recorded) if gradient else [recorded.loss]
        with np.errstate(all="ignore"):
            return np.concatenate([node.cells.ravel() for node in nodes], dtype=float)


def record(model: Model, text: Batch) -> Recorded:
    ids: dict[Stack, list[int]] = {s: text[f"{s}.ids"].tolist() for s in model.preset.tokenizers}
    rows = text["loss.rows"].tolist() if "loss.rows" in text else None
    return model.record_loss(ids, text["loss.targets"].tolist(), rows)


def text_at(batch: Batch, place: int) -> Batch:
    return {name: rows[place] for name, rows in batch.items()}


def _results(recorded: Recorded) -> list[Node]:
    gradients = Gradients(recorded.loss, recorded.steps)
    return [recorded.loss, *map(gradients.of, recorded.weights.values())]
