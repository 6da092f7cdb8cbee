"""The Python API's `Effects`: what each head and each token's vector does to one prediction."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from anatomy.core.errors import StepError
from anatomy.core.intervention import Intervention
from anatomy.core.names import block_of
from anatomy.runtime.experiments import heads
from anatomy.runtime.experiments.attribution import Attribution, attribute
from anatomy.runtime.experiments.prediction import Prediction
from anatomy.runtime.experiments.sweep import Sweep
from anatomy.runtime.run import Run


class Square(NamedTuple):
    """A place on a map."""

    kind: str  # a key of `Effects.sweeps`
    row: int
    place: int


class Effects:
    """Each map is measured when it is first read. `against` is a run whose tokens line up."""

    def __init__(self, run: Run, prediction: Prediction, against: Run | None = None) -> None:
        self.run, self.prediction = run, prediction
        steps = {"heads": [x.values for x in heads.layers(run)], "tokens": _block_outputs(run)}
        self.sweeps = {kind: Sweep(run, prediction, steps[kind], against) for kind in steps}
        self.head_steps, self.token_steps = steps.values()
        self.before = prediction.of_run(run)
        tokenizer = run.model.preset.tokenizers[prediction.stack]
        self.words = tuple(tokenizer.vocabulary[word] for word in prediction.words)
        self.token = tokenizer.labels(run.ids[prediction.stack])[prediction.token]

    def __repr__(self) -> str:
        return f"<Effects on {' minus '.join(self.words)} in {self.run.model.preset.name}>"

    @property
    def heads(self) -> np.ndarray:
        """[block, head]. An encoder-decoder has a row for each attention, as in `head_steps`."""
        if not self.head_steps:
            raise StepError("effects.error.heads")
        return self.sweeps["heads"].finished()

    @property
    def tokens(self) -> np.ndarray:
        """[block, token], for the vectors that leave each block."""
        return self.sweeps["tokens"].finished()

    @cached_property
    def direct(self) -> Attribution:
        return attribute(self.run, self.prediction)

    def scores(self, pattern: str) -> np.ndarray:
        """[block, head] for "previous", "induction" or "first": see `heads.pattern_scores`."""
        return heads.score_table(self.run, pattern)

    def intervention(self, square: Square) -> Intervention:
        return self.sweeps[square.kind].intervention(square.row, square.place)

    def square_of(self, intervention: Intervention) -> Square | None:
        """The square that stands for this very intervention, whether it is on or off."""
        for kind, sweep in self.sweeps.items():
            if intervention.step in sweep.steps and intervention.spans:
                square = Square(
                    kind, sweep.steps.index(intervention.step), intervention.spans[0].start
                )
                is_there = square.place < self.run.shape(intervention.step)[0]
                if is_there and _essence(self.intervention(square)) == _essence(intervention):
                    return square
        return None


def _essence(intervention: Intervention) -> object:
    """What it does, whatever the length of the text that it was made on."""
    places = [(span.start, span.stop, span.names) for span in intervention.spans]
    return places, intervention.how, intervention.values


def _block_outputs(run: Run) -> list[str]:
    """Each block's last step of token vectors that something outside the block reads."""
    entries = list(map(run.entry, run.steps))
    leaving = {
        read for each in entries for read in each.reads if block_of(read) != block_of(each.name)
    }
    found = {
        block_of(step): step
        for step in run.steps
        if "." in block_of(step)
        and (step in leaving or run.recorded.steps[step] is run.recorded.results.vectors)
        and [axis.kind for axis in run.axes(step)][:-1] == ["token"]
    }
    return list(found.values())
