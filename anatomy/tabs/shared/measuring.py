"""The effects that two tabs show: which prediction is asked about, and on which run."""

from dataclasses import replace
from typing import NamedTuple

from anatomy.core.types import Setup
from anatomy.engine.cache import kept, model_of, run_of
from anatomy.runtime.experiments.effects import Effects, Square
from anatomy.runtime.experiments.prediction import Prediction
from anatomy.runtime.run import Run
from anatomy.tabs.content import View
from anatomy.tabs.shared.tokens import chosen_token, stacks_of


class Inquiry(NamedTuple):
    token: int
    word: str = ""  # "" is the likeliest
    minus: str = ""
    against: str = ""  # the text to take each part from; "" zeroes it


def inquiry_of(view: View) -> Inquiry:
    texts = (view.keys.get(key, "").strip() for key in ("word", "minus", "against"))
    return Inquiry(chosen_token(view, stacks_of(view.outline)[-1]), *texts)


def measuring(setup: Setup, inquiry: Inquiry) -> tuple[Effects, list[Square | None]]:
    """The effects, and for each of the design's interventions the square that offers it, if any.

    A click on a square applies its intervention. The maps must stay as they are, so they are
    measured without those.
    """
    design, against = setup.design, None
    if inquiry.against:
        model = model_of(design).unpatched
        texts = inquiry.against, setup.target
        key = replace(design, interventions=()), texts
        against = kept("against", key, lambda: model.run(*texts))

    def effects_of(run: Run) -> Effects:
        return Effects(run, Prediction.of(run, inquiry.word, inquiry.minus, inquiry.token), against)

    squares: list[Square | None] = []
    if design.interventions:
        squares += map(effects_of(run_of(setup)).square_of, design.interventions)
    others = (
        each for each, square in zip(design.interventions, squares, strict=True) if not square
    )
    base = replace(setup, design=replace(design, interventions=tuple(others)))
    return kept("effects", (base, inquiry), lambda: effects_of(run_of(base))), squares
