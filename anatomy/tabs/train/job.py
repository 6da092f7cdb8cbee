"""The worker's side of a training: short requests, each of which takes it a little further."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from anatomy.core.errors import AnatomyError, CodeError
from anatomy.core.phrase import Phrase
from anatomy.core.types import Design, Family
from anatomy.engine.cache import model_of
from anatomy.presets import library
from anatomy.training import corpus, tasks
from anatomy.training.plan import Plan, Unit
from anatomy.training.samples import Sample, sample

if TYPE_CHECKING:
    from anatomy.training.trainer import Trainer

# The tasks that learn from typed sentences, and the kind of model that each trains.
OWN: dict[str, Family] = {
    "own": "decoder",
    "own-masked": "encoder",
    "own-pairs": "encoder-decoder",
}
_SNAPSHOTS = 20  # after the first
_SAMPLES = 5
_WATCHED = 6  # tokens, at best
_TURN = 0.25  # seconds; the worker then answers other requests, and Pause takes effect


@dataclass(frozen=True)
class Job:
    task: str
    plan: Plan
    by: Unit = "words"
    sentences: str = ""
    number: int = 0  # tells two trainings with the same settings apart


@dataclass(frozen=True)
class Snapshot:
    step: int
    seen: float
    held_out: float | None
    samples: tuple[Sample, ...]
    preset_file: str


@dataclass(frozen=True)
class Report:
    step: int
    snapshot: Snapshot | None
    remark: Phrase  # why it is slow
    failure: Phrase  # why it has ended early


def example(design: Design, job: Job) -> tuple[str, str]:
    """A text to watch the model on, and its translation if it has one."""
    texts = _trainer(design, job).corpus
    text = min(texts.examples(_SAMPLES), key=lambda text: abs(len(text.words) - _WATCHED))
    return texts.typed(text.words), texts.typed(text.translation)


def present(design: Design, job: Job) -> Report:
    """A snapshot of now. Bad settings, sentences or code raise on the first request."""
    trainer = _trainer(design, job)
    return _report(trainer, _snapshot(trainer))


def advance(design: Design, job: Job) -> Report:
    """Trains until the next snapshot is due, or for one turn."""
    trainer, steps = _trainer(design, job), job.plan.steps
    # Closer together at the start, where most happens.
    marks = (math.ceil(steps * (k / _SNAPSHOTS) ** 1.5) for k in range(_SNAPSHOTS))
    due = next((mark for mark in marks if mark > trainer.step), steps)
    end = time.monotonic() + _TURN
    try:
        while trainer.step < due and time.monotonic() < end:
            trainer.advance()
    except AnatomyError as error:
        return _report(trainer, _snapshot(trainer), error.phrase)
    return _report(trainer, _snapshot(trainer) if trainer.step == due else None)


@lru_cache(maxsize=1)
def _trainer(design: Design, job: Job) -> "Trainer":
    """A worker that was restarted starts again, and the seed brings it to the same weights."""
    from anatomy.training.trainer import Trainer  # only the worker downloads it

    like = model_of(design)
    if job.task not in OWN:
        return Trainer(like, tasks.corpus(job.task), job.plan)
    texts = corpus.read(job.sentences, job.by, OWN[job.task], like.preset)
    return Trainer(like, texts.holding_out(tasks.HELD_OUT), job.plan)


def _snapshot(trainer: "Trainer") -> Snapshot:
    model, texts = trainer.model(), trainer.corpus
    samples: tuple[Sample, ...] = ()
    with suppress(CodeError):  # a fault in `next_token`, or weights that are about to diverge
        examples = enumerate(texts.examples(_SAMPLES))
        samples = tuple(sample(model, texts, text, seed) for seed, text in examples)
    return Snapshot(trainer.step, *trainer.measure(), samples, library.to_json(model.preset))


def _report(trainer: "Trainer", found: Snapshot | None, failure: Phrase | None = None) -> Report:
    return Report(trainer.step, found, trainer.remark, failure or Phrase())
