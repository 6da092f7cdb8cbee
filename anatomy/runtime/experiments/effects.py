"""The Python API's `Effects`: what each head and each token's vector does to one prediction."""

from functools import cached_property

import numpy as np

from anatomy.core.errors import StepError
from anatomy.core.names import block_of
from anatomy.runtime.experiments import heads
from anatomy.runtime.experiments.attribution import Attribution, attribute
from anatomy.runtime.experiments.prediction import Prediction
from anatomy.runtime.experiments.sweep import Sweep
from anatomy.runtime.run import Run


class Effects:
    """Each map is measured when it is first read. `against` is a run whose tokens line up."""

    def __init__(self, run: Run, prediction: Prediction, against: Run | None = None) -> None:
        self.run, self.prediction = run, prediction
        self.layers = heads.layers(run)
        self.of_heads = Sweep(run, prediction, [each.values for each in self.layers], against)
        self.of_tokens = Sweep(run, prediction, _block_outputs(run), against)
        self.before = self.of_heads.before
        vocabulary = run.model.preset.tokenizers[prediction.stack].vocabulary
        self.words = tuple(vocabulary[word] for word in prediction.words)

    def __repr__(self) -> str:
        return f"<Effects on {' minus '.join(self.words)} in {self.run.model.preset.name}>"

    @property
    def heads(self) -> np.ndarray:
        """[block, head]. An encoder-decoder has a row for each attention, as in `head_steps`."""
        if not self.layers:
            raise StepError("effects.error.heads")
        return self.of_heads.finished()

    @property
    def tokens(self) -> np.ndarray:
        """[block, token], for the vectors that leave each block."""
        return self.of_tokens.finished()

    @property
    def head_steps(self) -> list[str]:
        return list(self.of_heads.steps)

    @property
    def token_steps(self) -> list[str]:
        return list(self.of_tokens.steps)

    @cached_property
    def direct(self) -> Attribution:
        return attribute(self.run, self.prediction)

    def scores(self, pattern: str) -> np.ndarray:
        """[block, head] for "previous", "induction" or "first": see `heads.pattern_scores`."""
        return heads.score_table(self.run, pattern)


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
