"""Requests that make an intervention from what was chosen under the board."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from anatomy.core import user_input
from anatomy.core.errors import SettingError
from anatomy.core.intervention import TIMES, Intervention
from anatomy.core.types import Setup
from anatomy.engine.cache import run_of
from anatomy.runtime.cells import word_id
from anatomy.runtime.experiments import patch
from anatomy.runtime.run import Run

Cells = tuple[int | None, ...]  # None takes a whole axis


@dataclass(frozen=True)
class Direction:
    """Numbers, or a word's embedding, as typed."""

    plus: str
    minus: str
    times: float


def set_to(setup: Setup, step: str, cells: Cells, value: float | Literal["mean"]) -> Intervention:
    return _made(setup, step, cells, value)


def taken_from(setup: Setup, step: str, cells: Cells, other: Setup) -> Intervention:
    return _made(setup, step, cells, run_of(other))


def pushed(setup: Setup, step: str, cells: Cells, direction: Direction) -> Intervention:
    texts = [text for text in (direction.plus, direction.minus) if text]
    plus, *minus = (_vector(run_of(setup), step, text) for text in texts or [""])
    if minus and len(minus[0]) != len(plus):
        raise SettingError("intervention.error.lengths", one=len(plus), other=len(minus[0]))
    vector = direction.times * (plus - sum(minus)) * (1 if direction.plus else -1)
    words = " − ".join([direction.plus, *[direction.minus] * bool(direction.minus)]).strip()
    origin = f"{direction.times:g}{TIMES}({words})".replace("-", "−", direction.times < 0)
    return replace(_made(setup, step, cells, patch.Add(vector)), origin=origin)


def _made(setup: Setup, step: str, cells: Cells, value: patch.Value) -> Intervention:
    key = tuple(slice(None) if at is None else at for at in cells)
    return patch.intervention(run_of(setup), step, key, value)


def _vector(run: Run, step: str, typed: str) -> np.ndarray:
    meaning = run.axes(step)[-1].meaning if run.shape(step) else ""
    stack = next((each for each in run.ids if meaning == f"{each}.dim"), None)
    try:
        return np.array(user_input.numbers(typed))
    except SettingError:
        if not any(map(str.isalpha, typed)):
            raise
    if stack is None:
        raise SettingError("intervention.error.no_words", word=typed[:40])
    return np.array(run[f"{stack}.W_E"][word_id(run.model.preset.tokenizers[stack], typed)], float)
