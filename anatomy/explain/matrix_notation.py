"""Writes a step's matrix form down as a textbook does, and says how to read its signs."""

from collections.abc import Callable
from functools import partial

from anatomy.core.catalogue import Language, say
from anatomy.core.names import DERIVATIVE
from anatomy.core.types import Math, MatrixForm
from anatomy.explain.expression import Apply, Expr, Number, Read, reads_of, walk
from anatomy.explain.matrix import BY_ROWS, MatrixEquation
from anatomy.explain.notation import Notation, Tie, Written, operator, row
from anatomy.trace.nodes import Node

# What a reader could take for an operation of linear algebra
_BY_CELLS = {"hadamard": "⊙", "square": "x²", "power": "xⁿ", "exp": "exp", "log": "ln"}
_NOTES = {"GELU_tanh": "matrix.gelu_tanh", "onehot": "matrix.onehot"}


def written(equation: MatrixEquation, name: Callable[[Node], str], lang: Language) -> MatrixForm:
    sides = _operand(name, equation.left), operator("="), _notation(name).value(equation.right)
    return MatrixForm(row(*sides), _notes(equation, lang))


def _notation(name: Callable[[Node], str]) -> Notation:
    return _MatrixNotation(partial(_operand, name), lambda _: False, str, symbols=True)


def _operand(name: Callable[[Node], str], read: Read) -> Math:
    whole = Math("name", name(read.node))
    places = map(_notation(name).write, read.index)
    return Math("indexed", parts=(whole, *places)) if read.index else whole


def _notes(equation: MatrixEquation, lang: Language) -> tuple[str, ...]:
    ops = dict.fromkeys(
        part.op for part in walk(equation.right) if isinstance(part, Apply) and any(reads_of(part))
    )
    has_rows = any(read.node.shape[1:] for read in reads_of(equation.right))
    listed = {
        "matrix.each": [var.letter for var in equation.each],
        "matrix.by_rows": [op for op in ops if op in BY_ROWS and has_rows],
        "matrix.by_cells": [_BY_CELLS[op] for op in ops if op in _BY_CELLS],
    }
    return (
        *(say(lang, key, names=", ".join(names)) for key, names in listed.items() if names),
        *(say(lang, _NOTES[op]) for op in ops if op in _NOTES),
    )


class _MatrixNotation(Notation):
    def _applied(self, op: str, args: tuple[Expr, ...]) -> Written:
        match op, args:
            case "transpose", (matrix,):
                form = self._held(matrix, Tie.ATOM)
                if (form.parts or (form,))[0].text.startswith(DERIVATIVE) and type(matrix) is Read:
                    form = Math("brackets", "()", (form,))  # or it would read as ∂L/∂(Xᵀ)
                return Math("transposed", parts=(form,)), Tie.FRACTION
            case "matmul", _:
                factors = (self._factor(arg, "matmul", "transpose") for arg in args)
                return Math("product", parts=tuple(factors)), Tie.PRODUCT
            case "hadamard", (left, right):
                first = self._factor(left, "hadamard", "transpose", "divide", "square")
                second = self._factor(right, "hadamard", "transpose", "square")
                return row(first, operator("⊙"), second), Tie.PRODUCT
            case "slice", _:
                ends = [self.write(end) if end != Number(0) else Math("note") for end in args]
                return Math("slice", parts=(*ends, Math("note"), Math("note"))[:2]), Tie.ATOM
            case "Concat…", (first, last):
                pieces = self.value(first), Math("note", "…"), self.value(last)
                return Math("function", "Concat", pieces), Tie.ATOM
            case "GELU_tanh", _:
                op = "GELU"
        return super()._applied(op, args)

    def _factor(self, expr: Expr, *bare: str) -> Math:
        """Products of different kinds have no agreed order, so all others get brackets."""
        is_bare = isinstance(expr, Apply) and expr.op in bare
        return self._held(expr, Tie.PRODUCT if is_bare else Tie.ATOM)
