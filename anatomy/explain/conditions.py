"""Simplifies the tests in a formula, so that a mask reads as the condition that made it."""

from collections.abc import Callable

import numpy as np

from anatomy.explain.expression import (
    COMPARISONS,
    Apply,
    Expr,
    Number,
    apply,
    both,
    bounds,
    children,
    either,
    negated,
    reads_of,
    rebuilt,
    walk,
)

_MAX_CHOICES = 4  # each one can double the length of a condition


def applied(op: str, *args: Expr) -> Expr:
    """A test of an array of ones and zeros, such as `np.tril` makes, is the test that made it."""
    match op, args:
        case "where", (condition, then, otherwise):
            return apply(op, _plainest(condition), then, otherwise)
        case "negative", (Number(value, ""),):
            return Number(-value)
        case "logical_not", (condition,):
            test = _plainest(condition)
            is_of_indices = isinstance(test, Apply) and not any(reads_of(test))  # so never NaN
            return negated(test) if is_of_indices else apply(op, test)
        case "logical_and" | "logical_or", _:
            return Apply(op, tuple(map(_plainest, args)))
        case _ if op in COMPARISONS:
            return _plainest(Apply(op, args))
    return Apply(op, args)


def _is_choice(expr: Expr) -> bool:
    return isinstance(expr, Apply) and expr.op in ("choose", "where")


def _is_of_numbers(expr: Expr) -> bool:
    """Whether an expression only chooses between plain numbers, and calculates with them."""
    if isinstance(expr, Number):
        return not expr.name
    is_known = isinstance(expr, Apply) and (_is_choice(expr) or hasattr(np, expr.op))
    return is_known and all(map(_is_of_numbers, children(expr)[_is_choice(expr) :]))


def _plainest(test: Expr) -> Expr:
    if not 0 < sum(map(_is_choice, walk(test))) <= _MAX_CHOICES or not _is_of_numbers(test):
        return test
    holds = _where_true(test)
    return test if isinstance(holds, bool) else holds


def _where_true(test: Expr) -> Expr | bool:
    choice = next(filter(_is_choice, walk(test)), None)
    if choice is None:
        return bool(_constant(test))
    holds, *sides = children(choice)

    def taking(side: Expr) -> Callable[[Expr], Expr]:
        return lambda expr: side if expr == choice else rebuilt(expr, taking(side))

    match [_where_true(taking(side)(test)) for side in sides]:
        case one, other if one == other:
            return one
        case bool(one), bool():
            return holds if one else negated(holds)
        case bool(one), other:
            return either(holds, other) if one else both(negated(holds), other)
        case one, bool(other):
            return either(negated(holds), one) if other else both(holds, one)
        case one, other:
            return either(both(holds, one), both(negated(holds), other))
    return test


def _constant(expr: Expr) -> complex:
    if isinstance(expr, Apply):
        return getattr(np, expr.op)(*map(_constant, expr.args)) + 0.0  # type: ignore[no-any-return]
    return expr.value  # type: ignore[union-attr, no-any-return]


def decided(condition: Expr) -> bool | None:
    """Whether a test of an index always or never holds."""
    match condition:
        case Apply(op, (place, Number(edge))):
            low, high = bounds(place)
            if low == high or op in ("less", "greater_equal") or not low <= edge <= high:
                ends = {bool(getattr(np, op)(end, edge)) for end in (low, high)}
                return ends.pop() if len(ends) == 1 else None
    return None
