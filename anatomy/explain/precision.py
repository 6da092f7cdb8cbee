"""Finds how many digits a line of arithmetic needs in order to be true as it is printed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from anatomy.explain.expression import (
    COMPARISONS,
    Apply,
    Expr,
    Given,
    Number,
    Read,
    Series,
    children,
)
from anatomy.explain.notation import figure

_ALL_DIGITS = 20  # decimals that tell any two doubles apart, down to where exponents are written
_NOISE = 1e-13  # of the largest number in a line: a result below this is rounding error
_DECISIONS_ON_LISTS = ("argmax", "argmin")
_RUNNING = {"cumsum": "sum", "cumprod": "prod"}


def digits_needed(stage: Expr, value: Callable[[Expr], Any], result: complex, least: int) -> int:
    """The fewest digits from `least` up with which a reader gets every comparison right, and
    `result` to within one in its last printed place."""
    exact = _Calculator(value, None)
    target = exact.result(stage)
    room = _last_place(result, least)
    if (noise := abs(target - result) + _NOISE * exact.largest) > room:
        room = max(noise, 10.0**-least)
    for digits in range(least, _ALL_DIGITS):
        reader = _Calculator(value, digits)
        found = reader.result(stage)
        is_close = abs(found - target) <= room or str(found) == str(target)  # ∞ and NaN too
        if is_close and reader.decisions == exact.decisions:
            return digits
    return _ALL_DIGITS


def _last_place(result: complex, digits: int) -> float:
    size = abs(result)
    if 5e-4 <= size < 1e7 or not 0 < size < math.inf:
        return 10.0**-digits
    return 10.0 ** (math.floor(math.log10(size)) - digits + (2 if size < 1 else -1))


@dataclass
class _Calculator:
    """Works a stage out from its numbers as they are printed, or with None as they are."""

    value: Callable[[Expr], Any]
    digits: int | None
    decisions: list[Any] = field(default_factory=list)
    largest: float = 0.0

    def result(self, expr: Expr) -> Any:
        match expr:
            case Number(value, name, exact) if name not in ("π", "e"):
                return self._read(value, exact)
            case Read():
                return self._read(self.value(expr))
            case Given(body, condition):
                self.decisions.append(self.result(condition) != 0)
                return self.result(body)
            case Series():
                return self._series(expr)
            case Apply(op):
                found = self.value(Apply(op, tuple(Number(self.result(x)) for x in children(expr))))
                self.decisions += [found] * (op in COMPARISONS)
                return found
        return self.value(expr)

    def _series(self, series: Series) -> Any:
        op = _RUNNING.get(series.whole.op, series.whole.op)
        terms = [self.result(term) for term in series.terms]
        if series.folded and op in ("sum", "prod"):
            terms.append(self._read(series.rest))
        found = getattr(np, op)(terms).item()
        self.decisions += [found] * (op in _DECISIONS_ON_LISTS)
        return found if op in ("sum", "prod") or not series.folded else series.value

    def _read(self, number: Any, exact: bool = False) -> Any:
        if not math.isfinite(abs(number)):
            return number
        self.largest = max(self.largest, abs(number))
        if self.digits is None:
            return number if isinstance(number, complex) else float(number)
        text = figure(number, exact, self.digits)
        return complex(text.replace("i", "j")) if text.endswith("i") else float(text)
