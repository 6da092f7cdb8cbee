"""Fills a formula in for one cell, and works it out in a few stages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from anatomy.explain.evaluate import Evaluator
from anatomy.explain.expression import (
    Apply,
    Expr,
    Given,
    Label,
    Number,
    Read,
    Reduce,
    Series,
    Var,
    children,
    free_vars,
    negated,
    rebuilt,
    walk,
)

SHOWN_TERMS = 6  # of a long sum: the largest
SHOWN_NUMBERS = 14  # where each term is one number
MAX_TERMS = 4096  # when a sum is opened in full


class Filler:
    """Puts numbers in place of index letters, takes branches and writes sums out."""

    def __init__(self, evaluator: Evaluator, about: Callable[[Reduce, Expr], str], full: bool):
        self.evaluator, self.about, self.full = evaluator, about, full

    def value(self, expr: Expr) -> complex:
        value: complex = np.asarray(self.evaluator.value(expr, {})).item()
        return value

    def filled(self, expr: Expr, places: dict[Var, int], in_sum: bool = False) -> Expr:
        def inner(part: Expr) -> Expr:
            return self.filled(part, places, in_sum)

        match expr:
            case Var() | Read():
                return self._substituted(expr, places)
            case Label(body=body):
                return inner(body)
            case Reduce():
                return self._series(self._substituted(expr, places))
            case Apply("where" | "choose" as op, (condition, then, otherwise)):
                test = inner(condition)
                holds = self.value(test) != 0
                branch = inner(then if holds else otherwise)
                if op == "choose" or in_sum:
                    return branch
                opposite = negated(test)
                if not holds and self.value(opposite) == 0:  # NaN fails a test and its opposite
                    opposite = Apply("logical_not", (test,))
                return Given(branch, test if holds else opposite)
        return rebuilt(expr, inner)

    def _substituted(self, expr: Expr, places: dict[Var, int]) -> Expr:
        if isinstance(expr, Var):
            return Number(places[expr]) if expr in places else expr
        if isinstance(expr, Label):
            return self._substituted(expr.body, places)
        if isinstance(expr, Read):
            index = (self._settled(self._substituted(place, places)) for place in expr.index)
            return Read(expr.node, tuple(index))
        return rebuilt(expr, lambda part: self._substituted(part, places))

    def _settled(self, place: Expr) -> Expr:
        """An index as a number, once no letter is left in it."""
        if isinstance(place, Var) or (type(place) is Number and type(place.value) is int):
            return place
        return place if free_vars(place) else Number(int(self.value(place).real))

    def _series(self, whole: Expr) -> Expr:
        assert isinstance(whole, Reduce)
        if whole.op in ("sort", "argsort"):
            return whole
        values = self.evaluator.terms(whole, {})
        total = np.asarray(self.evaluator.reduced(whole, values, {})).item()
        if whole.op == "cumsum" and whole.at:
            values = values[: int(self.value(whole.at).real) + 1]
        adds = whole.op in ("sum", "cumsum")
        kept = np.flatnonzero(values) if adds else np.arange(len(values))
        visible = np.count_nonzero(np.abs(values) >= 5e-4)
        room = (
            min(max(int(visible), SHOWN_TERMS), SHOWN_NUMBERS)
            if type(whole.body) is Read
            else SHOWN_TERMS
        )
        room = MAX_TERMS if self.full else room
        shown = kept
        if len(kept) > room + 2:  # a remainder that stands for one or two terms saves nothing
            weight = {"max": 1, "argmax": 1, "min": -1, "argmin": -1}.get(whole.op)
            sizes = np.abs(values[kept]) if weight is None else weight * values[kept]
            largest = np.argsort(-np.where(np.isnan(sizes), np.inf, sizes), kind="stable")
            shown = np.sort(kept[largest[:room]])
        left_out = np.delete(values, shown)
        grid = np.unravel_index(shown, [var.size for var in whole.over])
        terms = tuple(
            self.filled(whole.body, dict(zip(whole.over, map(int, at), strict=True)), True)
            for at in zip(*grid, strict=True)
        )
        notes = tuple(self.about(whole, term) for term in terms)
        rest = (left_out.prod() if whole.op == "prod" else left_out.sum()).item()
        zeros, folded = len(values) - len(kept), len(kept) - len(shown)
        return Series(whole, total, terms, notes, zeros, folded, rest)

    def stages(self, expr: Expr) -> list[Expr]:
        """The filled formula, then the same with more and more of it worked out."""
        stages = [expr]
        while isinstance(expr, Given):
            expr = expr.body
        if not _has_no_series(expr):
            stages.append(self._worked(expr, _has_no_series))
        else:
            lowest = max(1, _height(expr) - 3)
            stages.append(self._worked(expr, lambda part: _height(part) <= lowest))
        if not isinstance(expr, Reduce):
            stages.append(rebuilt(expr, self._number))
        return [stage for stage in stages if stage is stages[0] or _height(stage)]

    def _number(self, expr: Expr) -> Expr:
        if isinstance(expr, Number):
            return expr
        return Number(self.value(expr), exact=False)

    def _worked(self, expr: Expr, is_ready: Callable[[Expr], bool]) -> Expr:
        if is_ready(expr) or isinstance(expr, Reduce):
            return self._number(expr)
        if isinstance(expr, Given):
            return self._worked(expr.body, is_ready)
        worked = rebuilt(expr, lambda part: self._worked(part, is_ready))
        return (
            replace(worked, notes=("",) * len(worked.notes)) if type(worked) is Series else worked
        )


def _has_no_series(expr: Expr) -> bool:
    return not any(isinstance(part, Series) for part in walk(expr))


def _height(expr: Expr) -> int:
    """How many rounds of arithmetic an expression needs. A chain of products is one."""
    if isinstance(expr, Read | Number):
        return 0
    heights = [_height(child) for child in children(expr)]
    match expr:
        case Apply("multiply", (Apply("multiply"), *_)):
            heights[0] -= 1
    return 1 + max(heights, default=0)
