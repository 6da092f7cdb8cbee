"""Writes an expression down as a teacher would: fractions, roots and no needless brackets."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from anatomy.core.types import Math
from anatomy.explain.expression import (
    Apply,
    Expr,
    Given,
    Label,
    Linear,
    Number,
    Read,
    Reduce,
    Series,
    Var,
    negated,
)


class Tie(IntEnum):
    """How tightly a written form holds together."""

    OR = 0
    AND = 1
    COMPARISON = 2
    MOD = 3
    SUM = 4
    SIGNED = 5
    PRODUCT = 6
    FRACTION = 7
    ATOM = 8


Written = tuple[Math, Tie]

_INFIX = {
    "logical_or": ("∨", Tie.OR), "logical_xor": ("⊕", Tie.OR), "logical_and": ("∧", Tie.AND),
    "less": ("<", Tie.COMPARISON), "less_equal": ("≤", Tie.COMPARISON),
    "greater": (">", Tie.COMPARISON), "greater_equal": ("≥", Tie.COMPARISON),
    "equal": ("=", Tie.COMPARISON), "not_equal": ("≠", Tie.COMPARISON),
}  # fmt: skip
_FUNCTIONS = {"maximum": "max", "minimum": "min", "log": "ln", "real": "Re", "imag": "Im"}
_BRACKETS = {"absolute": "||", "fabs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
_BIG = {"sum": "∑", "cumsum": "∑", "prod": "∏"}
_MAX_STACKED = 56  # characters above or below a fraction bar; a longer line has to be able to wrap


def figure(value: Any, exact: bool = False, digits: int = 3) -> str:
    """A number to `digits` decimals; more if it is small, and fewer where that loses nothing."""
    if isinstance(value, complex):
        real, imaginary = (figure(part, digits=digits) for part in (value.real, value.imag))
        return f"{real}{'+' * (value.imag >= 0)}{imaginary}i" if value.real else f"{imaginary}i"
    value = float(value) + 0.0
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "-∞"}.get(value, "NaN")
    short = f"{value:.{min(digits + (7 if exact and abs(value) < 1e6 else 3), 15)}g}"
    is_brief = len(short.lstrip("-")) <= digits + 2 or value.is_integer()
    if float(short) == value and (exact or is_brief):
        return short
    if abs(value) < 1e-4:
        return f"{value:.{digits - 2}e}"
    if abs(value) >= 1e7:
        return f"{value:.{digits + 1}e}"
    return f"{value:#.{digits - 1}g}" if abs(value) < 0.00995 else f"{value:.{digits}f}"


def _in_full(value: Any) -> str:
    text = figure(value, exact=True)
    is_rounded = not isinstance(value, complex) and math.isfinite(value) and float(text) != value
    return str(value) if is_rounded else text


def operator(sign: str) -> Math:
    return Math("operator", sign)


def row(*parts: Math) -> Math:
    return parts[0] if len(parts) == 1 else Math("row", parts=parts)


def _length(form: Math) -> int:
    own = 0 if form.kind in ("term", "label") else len(form.text)
    return own + (form.kind == "operator") + sum(map(_length, form.parts))


def _number_tie(text: str) -> Tie:
    if text.endswith("i"):
        return Tie.MOD
    return Tie.SIGNED if text.startswith("-") else Tie.FRACTION if "e" in text else Tie.ATOM


@dataclass(frozen=True)
class Notation:
    read: Callable[[Read], Math]  # an operand: its name and indices, or its value
    series: Callable[[Series], bool]  # whether to write the terms out
    rest: Callable[[int], str]  # the label of that many folded terms
    symbols: bool = False  # names for named numbers
    times: str = "·"
    digits: int = 3

    def write(self, expr: Expr) -> Math:
        return self._written(expr)[0]

    def value(self, expr: Expr) -> Math:
        """One side of an equation, where a bare condition would read as more of the equation."""
        return self._held(expr, Tie.MOD)

    def _held(self, expr: Expr, least: Tie) -> Math:
        return _bracketed(self._written(expr), least)

    def _written(self, expr: Expr) -> Written:
        match expr:
            case Number(value, name, exact):
                if name and (self.symbols or name in ("π", "e")):
                    return Math("name", name), Tie.ATOM
                is_literal = self.symbols and exact  # a general formula is never rounded
                text = _in_full(value) if is_literal else figure(value, exact, self.digits)
                return Math("number", text), _number_tie(text)
            case Var(letter=letter):
                return Math("name", letter), Tie.ATOM
            case Read():
                form = self.read(expr)
                return form, _number_tie(form.text) if form.kind == "number" else Tie.ATOM
            case Linear():
                return self._linear(expr)
            case Label(name, body):
                form, tie = self._written(body)
                return Math("label", name, (form,)), tie
            case Given(body, condition):
                return Math("given", parts=(self.value(body), self.write(condition))), Tie.MOD
            case Reduce():
                return self._big(expr)
            case Series():
                return self._series(expr) if self.series(expr) else self._big(expr.whole)
            case Apply(op, args):
                return self._applied(op, args)

    def _applied(self, op: str, args: tuple[Expr, ...]) -> Written:
        match op, args:
            case "add", (left, right):
                return _sum([self._written(left), self._written(right)])
            case "subtract", (left, right):
                parts = self._held(left, Tie.SUM), operator("−"), self._held(right, Tie.PRODUCT)
                return row(*parts), Tie.SUM
            case "negative", (inner,):
                return row(operator("−"), self._held(inner, Tie.PRODUCT)), Tie.SIGNED
            case "multiply", _:
                return self._product(args)
            case "divide", (top, bottom):
                return self._fraction(top, bottom)
            case "reciprocal", (bottom,):
                return self._fraction(Number(1), bottom)
            case "floor_divide", (top, bottom):
                parts = self._held(top, Tie.SIGNED), operator("/"), self._held(bottom, Tie.ATOM)
                return Math("brackets", "⌊⌋", (row(*parts),)), Tie.ATOM
            case "remainder", (left, right):
                parts = self._held(left, Tie.ATOM), operator("mod"), self._held(right, Tie.ATOM)
                return row(*parts), Tie.MOD
            case ("sqrt", (base,)) | ("power", (base, Number(0.5, ""))):
                return Math("root", parts=(self.value(base),)), Tie.FRACTION
            case "power", (base, Number(-0.5, "")):
                return self._fraction(Number(1), Apply("sqrt", (base,)))
            case "square", (base,):
                return self._applied("power", (base, Number(2)))
            case "power" | "float_power", (base, exponent):
                powers = self._held(base, Tie.ATOM), self.value(exponent)
                return Math("power", parts=powers), Tie.FRACTION
            case "where" | "choose", (condition, then, otherwise):
                one = self.value(then), self.write(condition)
                other = self.value(otherwise), self.write(negated(condition))
                return Math("cases", parts=one + other), Tie.SUM
            case "logical_not", (inner,):
                return row(operator("¬"), self._truth(inner, Tie.ATOM)), Tie.COMPARISON
            case _, (left, right) if op in _INFIX:
                sign, tie = _INFIX[op]
                side = self._held if tie == Tie.COMPARISON else self._truth
                least = Tie.MOD if tie == Tie.COMPARISON else Tie.COMPARISON
                return row(side(left, least), operator(sign), side(right, least)), tie
            case _, (inner,) if op in _BRACKETS:
                return Math("brackets", _BRACKETS[op], (self.value(inner),)), Tie.ATOM
        return Math("function", _FUNCTIONS.get(op, op), tuple(map(self.value, args))), Tie.ATOM

    def _truth(self, expr: Expr, least: Tie) -> Math:
        form, tie = self._written(expr)
        return form if tie >= least else Math("brackets", "()", (form,))

    def _product(self, args: tuple[Expr, ...]) -> Written:
        while isinstance(args[0], Apply) and args[0].op == "multiply":
            args = (*args[0].args, *args[1:])
        forms: list[Math] = []
        for factor, run in itertools.groupby(args):  # x · x · x is x³
            count = len(list(run))
            if count > 1 and isinstance(factor, Read):
                factor, count = Apply("power", (factor, Number(count))), 1
            for _ in range(count):
                is_number = isinstance(factor, Number | Read) and not forms
                held = self._held(factor, Tie.SIGNED if is_number else Tie.PRODUCT)
                forms += [operator(self.times), held]
        signed = forms[1].kind == "number" and forms[1].text.startswith("-")
        return row(*forms[1:]), Tie.SIGNED if signed else Tie.PRODUCT

    def _fraction(self, top: Expr, bottom: Expr) -> Written:
        above, below = self._written(top), self._written(bottom)
        stacked = _number_if_true(above), _number_if_true(below)
        if max(map(_length, stacked)) <= _MAX_STACKED:
            return Math("fraction", parts=stacked), Tie.FRACTION
        root = below[0].kind == "root"
        slashed = _bracketed(above, Tie.PRODUCT), below[0] if root else _bracketed(below, Tie.ATOM)
        return row(slashed[0], operator("/"), slashed[1]), Tie.PRODUCT

    def _linear(self, expr: Linear) -> Written:
        terms: list[Written] = []
        for factor, term in expr.terms:
            plain = factor == 1 and len(expr.terms) == 1 and not expr.constant
            held = self._held(term, Tie.OR if plain else Tie.ATOM)
            form = held if abs(factor) == 1 else row(Math("number", str(abs(factor))), held)
            terms.append(
                (row(operator("−"), form), Tie.SIGNED) if factor < 0 else (form, Tie.PRODUCT)
            )
        if expr.constant:
            first = expr.terms[0][0] < 0 < expr.constant  # 7 − c, not −c + 7
            terms.insert(0 if first else len(terms), self._written(Number(expr.constant)))
        return _sum(terms)

    def _big(self, expr: Reduce) -> Written:
        under: list[Math] = []
        for var in expr.over:
            under += [operator(",")] * bool(under)
            if var.shows_range and expr.op != "cumsum":
                first, end = (self.write(Number(edge)) for edge in (0, var.size))
                under += [first, operator("≤"), self.write(var), operator("<"), end]
            else:
                under.append(self.write(var))
        if expr.op == "cumsum" and expr.at:
            under += [operator("≤"), self.write(expr.at)]
        parts = row(*under), self._held(expr.body, Tie.PRODUCT)
        big = Math("big", _BIG.get(expr.op, expr.op), parts)
        if expr.at and expr.op != "cumsum":
            whole = Math("brackets", "()", (big,))
            return Math("indexed", parts=(whole, self.write(expr.at))), Tie.ATOM
        return big, Tie.SIGNED

    def _series(self, expr: Series) -> Written:
        terms = [self._written(term) for term in expr.terms]
        op = expr.whole.op
        if op not in _BIG:
            listed = [
                _noted(_number_if_true(term), note)
                for term, note in zip(terms, expr.notes, strict=True)
            ]
            more = [Math("note", "…")] * bool(expr.folded)
            return Math("function", op, (*listed, *more)), Tie.ATOM
        if op == "prod":
            others = [Number(expr.rest, exact=False)] * bool(expr.folded)
            return self._product((*expr.terms, *others))
        if expr.folded:
            rest = self._held(Number(expr.rest, exact=False), Tie.PRODUCT)
            terms.append((Math("label", self.rest(expr.folded), (rest,)), Tie.ATOM))
        return _sum(terms, list(expr.notes)) if terms else self._written(Number(0))


def _noted(form: Math, note: str) -> Math:
    return Math("term", note, (form,)) if note else form


def _bracketed(written: Written, least: Tie) -> Math:
    """Square brackets turn a condition into 1 or 0."""
    form, tie = written
    if tie >= least:
        return form
    return Math("brackets", "[]" if tie <= Tie.COMPARISON else "()", (form,))


def _number_if_true(written: Written) -> Math:
    return _bracketed(written, Tie.MOD)


def _unsigned(form: Math) -> Math | None:
    """What follows a leading minus sign."""
    if form.kind == "number" and form.text.startswith("-"):
        return Math("number", form.text[1:], link=form.link)
    if form.kind == "row" and form.parts[0] == operator("−"):
        return row(*form.parts[1:])
    if form.kind == "row" and (first := _unsigned(form.parts[0])):
        return row(first, *form.parts[1:])
    return None


def _sum(terms: list[Written], notes: list[str] | None = None) -> Written:
    forms: list[Math] = []
    for written, note in itertools.zip_longest(terms, notes or (), fillvalue=None):
        form = _bracketed(written, Tie.SUM)  # type: ignore[arg-type]
        unsigned = _unsigned(form) if forms else None
        forms += [operator("−" if unsigned else "+"), _noted(unsigned or form, note or "")]
    return row(*forms[1:]), Tie.SUM if len(terms) > 1 else max(terms[0][1], Tie.SUM)
