"""Gives boards to the numbers that a tab computes, by adding them to a run as steps of its own.

Such a step's name starts with the tab's, and holds whatever decides what its axes mean.
"""

from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.types import Board, Cell
from anatomy.runtime.run import Run
from anatomy.trace.graph import behind
from anatomy.trace.nodes import Measured, Step
from anatomy.trace.terms import Symbolic


class Wanted(NamedTuple):
    cell: Cell
    lang: Language
    full: bool = False
    digits: int = 3

    def board(self, run: Run, *steps: Symbolic) -> Board:
        """`steps` may be built on the run's, on one another, and on others that are not listed."""
        every = (node for node in behind(*(each.node for each in steps)) if isinstance(node, Step))
        run = run.with_steps({step.name: step for step in every})
        cell, lang, full, digits = self
        return run.explain(cell.step, *cell.index, lang=lang, full=full, digits=digits).board


def measured(name: str, vector: np.ndarray, letter: str, meaning: str, note: str) -> Symbolic:
    """A step that has no formula. `note` is the catalogue key of what its board says instead."""
    return Symbolic.like(
        Measured.of(name, vector, letters=(letter,), doubt=note, meanings=(meaning,))
    )
