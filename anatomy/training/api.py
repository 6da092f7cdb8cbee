"""`anatomy.train`: a whole training in one call."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from anatomy.core.errors import SettingError, TrainingError
from anatomy.presets import library
from anatomy.runtime.model import Model, load
from anatomy.training import corpus, tasks
from anatomy.training.corpus import Sentences
from anatomy.training.plan import ModelSizes, Plan, Start, Unit
from anatomy.training.shapes import sizes_of
from anatomy.training.trainer import Trainer


@dataclass(frozen=True, repr=False)
class Trained:
    model: Model
    losses: list[float]  # of each step's batch, before that step
    seen_loss: float  # at the end, on a sample of the texts that it learned from
    held_out_loss: float | None
    remark: str  # why the texts ran one by one; empty if they were batched

    def __repr__(self) -> str:
        return f"<Trained for {len(self.losses)} steps to a loss of {self.seen_loss:.3f}>"

    def save(self, path: str | Path) -> None:
        """Writes the preset. Such a file never holds code: keep `model.source` if it is edited."""
        Path(path).write_text(library.to_json(self.model.preset), "utf-8")


def train(
    sentences: Sentences | None = None,
    like: str | Path | Model = "japanese-gpt",
    steps: int | None = None,
    seed: int = 0,
    *,
    task: str | None = None,
    by: Unit = "words",
    held_out: float = 0,
    start: Start = "random",
    rate: float | None = None,
    batch: int = 32,
    d_model: int | None = None,
    heads: int | None = None,
    d_ff: int | None = None,
    blocks: int | None = None,
    on_step: Callable[[Trainer], object] | None = None,
) -> Trained:
    """Trains the code of `like`, in its sizes, on sentences or on a built-in task.

    A decoder learns each next word, an encoder masked words, and an encoder-decoder pairs of a
    sentence and its translation. A `TrainingError` has the last good weights in `trained`.
    """
    if (sentences is None) == (task is None):
        raise SettingError("training.error.what", known=", ".join(tasks.NAMES))
    model = like if isinstance(like, Model) else load(like)
    if sentences is None:
        texts = tasks.corpus(str(task))
    else:
        texts = corpus.read(sentences, by, model.preset.family, model.preset).holding_out(held_out)
    usual = tasks.usual_plan(task or "", sizes_of(model.preset), start)
    sizes = ModelSizes(d_model, heads, d_ff, blocks).over(usual.sizes)
    plan = Plan(usual.steps if steps is None else steps, rate, batch, seed, start, sizes)
    trainer = Trainer(model, texts, plan)
    try:
        while trainer.step < plan.steps:
            trainer.advance()
            if on_step:
                on_step(trainer)
    except TrainingError as error:
        error.trained = _result(trainer)
        raise
    return _result(trainer)


def _result(trainer: Trainer) -> Trained:
    return Trained(trainer.model(), trainer.losses, *trainer.measure(), trainer.remark.text())
