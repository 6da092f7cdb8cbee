"""Changes each head or token of some steps in turn, and measures the prediction each time."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from anatomy.core.intervention import Intervention
from anatomy.numerics.rounding import compare
from anatomy.runtime.experiments import patch
from anatomy.runtime.experiments.prediction import Prediction, logits, word_scores
from anatomy.runtime.interventions import applied
from anatomy.runtime.run import Run
from anatomy.trace.graph import NoReplay
from anatomy.trace.variants import replayed

_BATCH_CELLS = 2**19  # of a step, in all of its variants together


class Sweep:
    """`values[row, place]` is the change in the prediction when `steps[row][place]` is zeroed, or
    taken from the run `against`. It is NaN beyond a step's length, and until it is measured."""

    def __init__(
        self, run: Run, prediction: Prediction, steps: Sequence[str], against: Run | None
    ) -> None:
        self.run, self.prediction, self.steps, self.against = run, prediction, steps, against
        if against:
            for step in steps:
                patch.check_lines_up(run, against, step)
        self._logits = logits(run).node
        self.row = self._logits.cells[prediction.token]  # of the logits, with nothing changed
        lengths = [run.shape(step)[0] for step in steps]
        self.values = np.full((len(steps), max(lengths, default=0)), np.nan)
        self.left = [
            (row, range(length)[start : start + size])
            for row, length in enumerate(lengths)
            for size in [max(_BATCH_CELLS // math.prod(run.shape(steps[row])), 1)]
            for start in range(0, length, size)
        ]
        self._replays = run.recorded.is_replayable

    def intervention(self, row: int, place: int) -> Intervention:
        return patch.intervention(self.run, self.steps[row], (place,), self.against or 0)

    def advance(self) -> None:
        """Measures the next batch."""
        row, places = self.left[0]
        before, *after = self.prediction.scores(
            np.array([self.row, *self.changed_rows(row, places)])
        )
        self.values[row, places] = np.array(after) - before
        del self.left[0]

    def finished(self) -> np.ndarray:
        while self.left:
            self.advance()
        return self.values

    def changed_rows(self, row: int, places: Sequence[int]) -> np.ndarray:
        """[place, word]: the predicting token's logits under each of these interventions.

        Only what follows the step is computed again, for all of them at once. Edited code checks
        one of the results against a whole run, and where they differ, whole runs do all the work.
        """
        changes = [self.intervention(row, place) for place in places]
        with suppress(NoReplay):
            if self._replays:
                rows = self._replayed(self.steps[row], changes)
                most = int(np.abs(rows - self.row).max(axis=1).argmax())
                is_shipped = not self.run.model.is_edited
                if is_shipped or compare([rows[most]], self._whole(changes[most]))[1]:
                    return rows
        self._replays = False
        return np.array([self._whole(change) for change in changes])

    def _replayed(self, step: str, changes: Sequence[Intervention]) -> np.ndarray:
        node = self.run.recorded.steps[step]
        variants = np.array([applied(node, change).value for change in changes])
        return replayed(self._logits, {0: (self.prediction.token,)}, {node: variants})[:, 0]

    def _whole(self, change: Intervention) -> np.ndarray:
        results = self.run.model.with_interventions([change]).plain_results(self.run.ids)
        row: np.ndarray = word_scores(self.run, results).node.cells[self.prediction.token]
        return row
