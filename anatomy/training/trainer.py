"""A training that advances a step at a time, and the model that it has reached."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from anatomy.core.errors import TrainingError
from anatomy.core.phrase import Phrase, said
from anatomy.presets import checks
from anatomy.presets.preset import Preset, can_read
from anatomy.runtime.model import Model
from anatomy.training import shapes
from anatomy.training.adam import Adam, rate_at
from anatomy.training.batches import Batch, Batches
from anatomy.training.corpus import Corpus
from anatomy.training.initial import random_weights
from anatomy.training.objective import Objective, record, text_at
from anatomy.training.plan import Plan, usual_rate

_DECIMALS = 3  # so that a heatmap shows each weight exactly
_DIVERGED = 10  # times the first loss
_MEASURED_BATCHES = 12
_CHECKED_STEPS = {4**k for k in range(2, 9)}
_SENTENCES = 8


class Trainer:
    def __init__(self, like: Model, corpus: Corpus, plan: Plan) -> None:
        plan.check()
        self.corpus, self.plan = corpus, plan
        self.losses: list[float] = []  # of each step's batch, before that step
        self._generator = np.random.default_rng(plan.seed)
        preset = shapes.blank(like.preset, corpus, plan)
        preset = checks.checked(replace(preset, sentences=_sentences(preset, like.preset, corpus)))
        self.rate = plan.rate or usual_rate(shapes.sizes_of(preset).d_model or 1)
        self._batches = Batches(corpus.seen, preset, plan.batch)
        self._objective = Objective(self._starting(preset, like), plan.batch)
        self._adam = Adam(self._objective.weights)
        self._good = self._objective.weights.copy()  # the last that had a usable loss
        self._preset = preset

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def remark(self) -> Phrase:
        """Why the texts run one by one. Empty while they are batched."""
        line = self._objective.slow_line
        if line is None:
            return Phrase()
        return said(f"training.slow.{'line' if line else 'unknown'}", line=str(line))

    def advance(self) -> None:
        """Takes one step. If it diverges, the weights go back to the last good ones."""
        step, weights = self.step + 1, self._objective.weights
        batch = self._batches.draw(step, self._generator)
        result = self._objective(batch, check=step in _CHECKED_STEPS)
        self._check(result)
        self._good[...] = weights
        self.losses.append(float(result[0]))
        self._adam.step(result[1:], rate_at(step, self.plan.steps, self.rate))
        if step == self.plan.steps:  # no later step would find out what this one did
            self._check(self._objective(batch, gradient=False))

    def measure(self) -> tuple[float, float | None]:
        """The loss on a fixed sample of the seen texts, and of any held-out ones."""
        seen, *held_out = (
            sum(share * float(self._objective(batch, gradient=False)[0]) for share, batch in sample)
            for sample in self._samples
        )
        return seen, held_out[0] if held_out else None

    def weights(self) -> np.ndarray:
        """All of them as one vector, in the order of the preset's."""
        return self._objective.weights.round(_DECIMALS) + 0.0  # which turns -0.0 into 0.0

    def model(self) -> Model:
        model = self._objective.model(self.weights())
        fields = {"steps": f"{self.step:,}", "count": f"{len(self.corpus.seen):,}"}
        fields |= {"rate": f"{self.rate:.3g}", "seed": str(self.plan.seed)}
        task = self.corpus.title or said("training.task.own")
        preset = replace(
            model.preset,
            title=said("training.title", task=task),
            description=said(f"training.description.{self.plan.start}", task=task, **fields),
        )
        return Model(preset, model.source)

    @cached_property
    def _samples(self) -> list[list[tuple[float, Batch]]]:
        parts = [self._batches]
        if self.corpus.held_out:
            parts.append(Batches(self.corpus.held_out, self._preset, self.plan.batch))
        return [part.sample(_MEASURED_BATCHES) for part in parts]

    def _starting(self, preset: Preset, like: Model) -> Model:
        # A run on small numbers shows how the code uses each weight.
        probe = {k: self._generator.normal(0.1, 0.1, x.shape) for k, x in preset.weights.items()}
        text = text_at(self._batches.draw(0, self._generator), 0)
        recorded = record(Model(replace(preset, weights=probe), like.source), text)
        weights = random_weights(recorded.loss, recorded.weights, self._generator)
        if self.plan.start == "present":  # new words come after the old, and keep their random rows
            for name, array in like.preset.weights.items():
                weights[name][tuple(map(slice, array.shape))] = array
        return Model(replace(preset, weights=weights), like.source)

    def _check(self, result: np.ndarray) -> None:
        loss, weights = float(result[0]), self._objective.weights
        highest = _DIVERGED * max(abs(self.losses[0]), 3) if self.losses else math.inf
        if (
            loss < highest
            and np.isfinite(result).all()
            and abs(weights).max() < checks.MAX_MAGNITUDE
        ):
            return
        if not self.losses and not math.isfinite(loss):
            raise TrainingError("training.error.first_loss", loss=loss)
        weights[...] = self._good
        del self.losses[-1:]
        if loss < highest and not np.isfinite(result[1:]).all():
            gradients = self._objective.named(result[1:])
            name = [name for name, x in gradients.items() if not np.isfinite(x).all()][-1]
            raise TrainingError("training.error.gradient", name=name, step=self.step)
        fields = {"step": self.step, "loss": f"{loss:.3g}", "rate": f"{self.rate:.3g}"}
        raise TrainingError("training.error.diverged", **fields)


def _sentences(preset: Preset, like: Preset, corpus: Corpus) -> tuple[str, ...]:
    """Those of the old preset's sentences that still read, and then some from the corpus."""
    own = [corpus.typed(text.words) for text in corpus.examples(_SENTENCES)]
    kept = [text for text in like.sentences if can_read(preset.input_tokenizer, text)]
    return tuple(dict.fromkeys([*kept[:_SENTENCES], *own]))
