"""Writes a step's formula out in one piece, in terms of steps, weights and inputs alone."""

from collections.abc import Callable
from dataclasses import dataclass

from anatomy.explain.expression import Expr, Label, Read, Reduce, rebuilt, replaced
from anatomy.explain.formula import Formulas
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import is_shown
from anatomy.trace.nodes import Input

_MAX_SIZE = 600  # operations and operands
_MAX_NESTED = 4  # sums within sums


class _Unwritable(Exception):
    """The formula is too large, or reads a black box."""


def written_out(formulas: Formulas, labelled: Callable[[Expr], Expr] = lambda x: x) -> Expr | None:
    """Each part's formula takes the place of its name. `labelled` rewrites a helper's result."""
    try:
        return _Writer(formulas, labelled).written(formulas.of(formulas.step).body, 0)
    except _Unwritable:
        return None


@dataclass
class _Writer:
    formulas: Formulas
    labelled: Callable[[Expr], Expr]
    size: int = 0

    def written(self, expr: Expr, sums: int) -> Expr:
        self.size += 1
        if self.size > _MAX_SIZE or sums > _MAX_NESTED:
            raise _Unwritable
        match expr:
            case Label(_, body):
                return self.labelled(self.written(body, sums))
            case Read(node, index) if self.formulas.is_part(node) and not is_piecewise(node):
                part = self.formulas.of(node)
                return self.written(replaced(part.body, part.places(index)), sums)
            case Read(node) if not (is_shown(node) or isinstance(node, Input)):
                raise _Unwritable
        return rebuilt(expr, lambda child: self.written(child, sums + isinstance(expr, Reduce)))
