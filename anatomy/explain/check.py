"""Recomputes a cell from its formula, parts included, and collects the cells that it reads."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from anatomy.explain.evaluate import Evaluator
from anatomy.explain.expression import Reduce, walk
from anatomy.explain.formula import Formula, Formulas
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import is_shown, reads, upstream
from anatomy.trace.nodes import Node, Opaque, Outside

# Past this much work a part is taken as recorded, and checked when it is opened.
_MAX_TERMS = 2_000_000
_MAX_FORMULAS = 300


@dataclass(frozen=True)
class Checked:
    value: Any
    agrees: bool
    inputs: dict[Node, np.ndarray | None]  # flat places in each step and weight; None for all
    boxes: list[Node]  # the black boxes and outside values on the way


def check(formulas: Formulas, target: Node, cell: tuple[int, ...]) -> Checked:
    evaluator = Evaluator()
    cells = evaluator.cells = {}
    slack = _slack(formulas.step)

    def recompute(node: Node, formula: Formula, index: tuple[Any, ...]) -> tuple[Any, bool]:
        evaluator.magnitude = 0
        value = evaluator.value(
            formula.body, formula.places(index), max(map(np.ndim, index), default=0)
        )
        recorded = evaluator.array(node)[index]
        close = np.isclose(value, recorded, slack, slack * (1 + evaluator.magnitude), True)
        return value, bool(close.all())

    value, agrees = recompute(target, formulas.of(target, cell), cell)
    whole: list[Node] = []
    budget = _MAX_FORMULAS
    for node in reversed(formulas.names):  # each part comes before the parts that it reads
        if node not in cells or isinstance(node, Outside):
            continue
        flat = distinct(cells[node])
        index = np.unravel_index(flat, node.shape) if node.shape else ()
        budget -= len(flat) if is_piecewise(node) else 1
        if isinstance(node, Opaque) or budget < 0:
            whole += reads(node)
        elif is_piecewise(node):
            for place in zip(*(axis.tolist() for axis in index), strict=True):
                agrees &= recompute(node, formulas.of(node, place), place)[1]
        elif len(flat) * _terms(formulas.of(node)) > _MAX_TERMS:
            whole += reads(node)
        elif len(flat):
            agrees &= recompute(node, formulas.of(node), index)[1]
    found = {node: distinct(flats) for node, flats in cells.items()}
    used = {node: flat for node, flat in found.items() if len(flat)}
    inputs: dict[Node, np.ndarray | None] = {n: flat for n, flat in used.items() if is_shown(n)}
    boxes: list[Node] = [node for node in used if isinstance(node, Opaque | Outside)]
    return Checked(value, agrees, inputs | dict.fromkeys(whole), boxes)


def distinct(arrays: list[np.ndarray]) -> np.ndarray:
    """`np.unique`, which would import numpy.ma at start-up."""
    ordered = np.sort(np.concatenate([[-1], *arrays]))
    return np.asarray(ordered[1:][ordered[1:] != ordered[:-1]])


def _terms(formula: Formula) -> int:
    sums = (part for part in walk(formula.body) if isinstance(part, Reduce))
    return 1 + sum(math.prod(var.size for var in part.over) for part in sums)


def _slack(step: Node) -> float:
    """How far double precision may stray from a run in the coarsest precision that it used."""
    widths = {np.finfo(node.dtype).bits for node in upstream(step) if node.dtype.kind in "fc"}
    return {16: 2e-3, 32: 1e-5}.get(min(widths, default=64), 1e-10)
