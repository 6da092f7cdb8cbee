"""The formula of one cell, as a tree, and the integer arithmetic that keeps its indices short."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, TypeAlias

from anatomy.trace.nodes import Node


@dataclass(frozen=True)
class Number:
    value: Any
    name: str = ""
    exact: bool = True  # written in the source, so never rounded


@dataclass(eq=False)
class Var:
    """An index that runs from 0 up to `size`."""

    size: int
    letter: str = ""
    shows_range: bool = False  # under a sum, where the arrays that it indexes do not tell


@dataclass(frozen=True)
class Linear:
    """Whole multiples of integer expressions, plus a constant: 8h + c."""

    terms: tuple[tuple[int, "Expr"], ...]
    constant: int


@dataclass(frozen=True)
class Apply:
    op: str  # a ufunc's name, "where", or "choose" for a choice that the indices alone decide
    args: tuple["Expr", ...]


@dataclass(frozen=True)
class Read:
    node: Node
    index: tuple["Expr", ...]


@dataclass(frozen=True)
class Reduce:
    op: str
    over: tuple[Var, ...]
    body: "Expr"
    at: "Expr | None" = None  # where a running sum ends, or which place of a sorting is read


@dataclass(frozen=True)
class Label:
    name: str
    body: "Expr"


@dataclass(frozen=True)
class Given:
    """The branch that a choice took, and the condition that held."""

    body: "Expr"
    condition: "Expr"


@dataclass(frozen=True)
class Series:
    """A reduction, written out for one cell."""

    whole: Reduce
    value: Any
    terms: tuple["Expr", ...]
    notes: tuple[str, ...]  # what each term is about
    zeros: int
    folded: int
    rest: Any  # the total of the folded terms


Expr: TypeAlias = Number | Var | Linear | Apply | Read | Reduce | Label | Given | Series
Index = tuple[Expr, ...]


def apply(op: str, *args: Expr | int) -> Apply:
    return Apply(op, tuple(Number(arg) if isinstance(arg, int) else arg for arg in args))


def both(one: Expr, other: Expr | int) -> Apply:
    return apply("logical_and", one, other)


def either(one: Expr, other: Expr | int) -> Apply:
    return apply("logical_or", one, other)


def product_of(factors: list[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Apply("multiply", tuple(factors))


_CHILDREN: dict[type, Callable[[Any], tuple[Expr, ...]]] = {
    Apply: attrgetter("args"),
    Read: attrgetter("index"),
    Series: attrgetter("terms"),
    Linear: lambda expr: tuple(term for _, term in expr.terms),
    Reduce: lambda expr: (expr.body,) if expr.at is None else (expr.body, expr.at),
    Label: lambda expr: (expr.body,),
    Given: lambda expr: (expr.body,),
}


def children(expr: Expr) -> tuple[Expr, ...]:
    return _CHILDREN[type(expr)](expr) if type(expr) in _CHILDREN else ()


def walk(expr: Expr) -> Iterator[Expr]:
    """An expression and all within it, from left to right."""
    waiting = [expr]
    while waiting:
        yield (expr := waiting.pop())
        if type(expr) in _CHILDREN:
            waiting += _CHILDREN[type(expr)](expr)[::-1]


def reads_of(expr: Expr) -> Iterator[Read]:
    return (part for part in walk(expr) if isinstance(part, Read))


def free_vars(expr: Expr) -> set[Var]:
    bound = {var for part in walk(expr) if isinstance(part, Reduce) for var in part.over}
    return {part for part in walk(expr) if isinstance(part, Var)} - bound


def rebuilt(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with each of its children changed."""
    if not (new := tuple(map(change, children(expr)))):
        return expr
    match expr:
        case Apply(op):
            return Apply(op, new)
        case Read(node):
            return Read(node, new)
        case Series():
            return replace(expr, terms=new)
        case Linear(terms, constant):
            return linear([(k, term) for (k, _), term in zip(terms, new, strict=True)], constant)
        case Reduce(op, over):
            return Reduce(op, over, *new)
        case Label() | Given():
            return replace(expr, body=new[0])
    return expr


def replaced(expr: Expr, table: Mapping[Any, Expr]) -> Expr:
    """`expr` with each outermost part that is a key of `table` exchanged for its value."""
    return table[expr] if expr in table else rebuilt(expr, lambda child: replaced(child, table))


def linear(terms: list[tuple[int, Expr]], constant: int = 0) -> Expr:
    merged: dict[Expr, int] = {}
    for factor, term in terms:
        inner = as_linear(term)
        constant += factor * inner.constant
        for multiple, atom in inner.terms:
            merged[atom] = merged.get(atom, 0) + factor * multiple
    kept = sorted(((k, atom) for atom, k in merged.items() if k), key=lambda term: -term[0])
    if not kept:
        return Number(constant)
    if len(kept) == 1 and kept[0][0] == 1 and not constant:
        return kept[0][1]
    return Linear(tuple(kept), constant)


def as_linear(expr: Expr) -> Linear:
    if isinstance(expr, Number):
        return Linear((), int(expr.value))
    return expr if isinstance(expr, Linear) else Linear(((1, expr),), 0)


def bounds(expr: Expr) -> tuple[float, float]:
    """The least and the most that an index can be."""
    match expr:
        case Number(value):
            return value, value
        case Var(size):
            return 0, size - 1
        case Linear(terms, constant):
            ends = [sorted(k * end for end in bounds(term)) for k, term in terms]
            return constant + sum(low for low, _ in ends), constant + sum(top for _, top in ends)
        case Apply("remainder", (_, Number(modulus))) if modulus > 0:
            return 0, modulus - 1
    return -math.inf, math.inf


def divided(expr: Expr, by: int) -> tuple[Expr, Expr]:
    """The quotient and the remainder: (8h + c) by 8 gives h and c."""
    whole = as_linear(expr)
    carried = [(k // by, term) for k, term in whole.terms if k % by == 0]
    rest = linear([(k, term) for k, term in whole.terms if k % by], whole.constant)
    low, high = bounds(rest)
    if math.isfinite(high - low) and low // by == high // by:
        turns = int(low // by)
        return linear(carried, turns), linear([(1, rest)], -turns * by)
    return linear([*carried, (1, apply("floor_divide", rest, by))]), apply("remainder", rest, by)


_OPPOSITES = {"less": "greater_equal", "greater": "less_equal", "equal": "not_equal"}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
COMPARISONS = frozenset(_OPPOSITES)
_DUALS = {"logical_and": "logical_or", "logical_or": "logical_and"}


def negated(condition: Expr) -> Expr:
    match condition:
        case Apply(op, args) if op in _OPPOSITES:
            return Apply(_OPPOSITES[op], args)
        case Apply(op, args) if op in _DUALS and not any(reads_of(condition)):
            return Apply(_DUALS[op], tuple(map(negated, args)))
        case Apply("logical_not", (inner,)):
            return inner
    return apply("logical_not", condition)
