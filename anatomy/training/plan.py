"""The settings of a training, and their limits."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, get_args

from anatomy.core.errors import SettingError
from anatomy.presets.checks import MAX_BLOCKS, MAX_WIDTH
from anatomy.runtime.sampling import MAX_SEED, check_whole

Unit = Literal["words", "characters"]
Start = Literal["random", "present"]

MAX_STEPS = 100_000
MAX_BATCH = 256
MAX_RATE = 1e6  # far past any rate that works, so that a class can watch one diverge
_CLASSROOM_RATE = 0.02


@dataclass(frozen=True)
class ModelSizes:
    """None keeps the size that the model has."""

    d_model: int | None = None
    heads: int | None = None
    d_ff: int | None = None
    blocks: int | None = None

    def over(self, others: "ModelSizes") -> "ModelSizes":
        """These sizes, and the others' where these have none."""
        return replace(others, **{name: n for name, n in vars(self).items() if n is not None})


@dataclass(frozen=True)
class Plan:
    steps: int = 600
    rate: float | None = None  # the highest rate of the schedule; None chooses it by d_model
    batch: int = 32
    seed: int = 0
    start: Start = "random"
    sizes: ModelSizes = ModelSizes()

    def check(self) -> None:
        check_whole("steps", self.steps, least=1, most=MAX_STEPS)
        check_whole("batch", self.batch, least=1, most=MAX_BATCH)
        check_whole("seed", self.seed, least=0, most=MAX_SEED)
        for name, size in vars(self.sizes).items():
            if size is not None:
                check_whole(name, size, least=1, most=MAX_BLOCKS if name == "blocks" else MAX_WIDTH)
        rate = self.rate if isinstance(self.rate, Real) else math.nan
        if self.rate is not None and not 0 < rate <= MAX_RATE:
            raise SettingError(
                "training.error.rate", value=repr(self.rate), most=f"{MAX_RATE:,.0f}"
            )
        check_choice("start", self.start, get_args(Start))


def usual_rate(d_model: int) -> float:
    """Adam moves every weight by about the rate, so a wider sum needs a lower one."""
    return _CLASSROOM_RATE * min(1, 16 / d_model)


def check_choice(name: str, value: object, known: tuple[str, ...]) -> None:
    if value not in known:
        fields = {"name": name, "value": repr(value)[:40], "known": ", ".join(known)}
        raise SettingError("training.error.choice", **fields)
