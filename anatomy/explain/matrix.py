"""Rewrites the formula of a cell as one of whole matrices: Σ_c Q[i, c] · K[j, c] becomes Q Kᵀ.

The result is an expression again, with operations on matrices. A vector is a row. An operation on
cells repeats a row, a column or a number to fit, and a reduction works on each row.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from anatomy.explain.activations import recognised
from anatomy.explain.expansion import written_out
from anatomy.explain.expression import (
    COMPARISONS,
    Apply,
    Expr,
    Linear,
    Number,
    Read,
    Reduce,
    Var,
    apply,
    as_linear,
    children,
    divided,
    free_vars,
    linear,
    product_of,
    reads_of,
    replaced,
    walk,
)
from anatomy.explain.formula import Formulas

WHOLE = Apply("slice", ())  # all of an axis; other slices have a start, and perhaps a stop
BY_ROWS = ("softmax", "mean", "var", "sum", "max", "min")
_MAX_WRITTEN = 32  # operations and operands
_MAX_LISTED = 3  # matrices that a concatenation names one by one


class _NoForm(Exception):
    """The formula cannot be written with whole matrices."""


@dataclass(frozen=True)
class MatrixEquation:
    left: Read
    right: Expr
    each: tuple[Var, ...]  # leading indices that all arrays share, and that are not written


def equation_of(formulas: Formulas) -> MatrixEquation | None:
    """The step's last two axes are the matrix. None where no short form is true."""
    step = formulas.step
    index = [var for var in formulas.of(step).index if isinstance(var, Var)]
    if not index or (body := written_out(formulas, recognised)) is None:
        return None
    lead, (row, column) = tuple(index[:-2]), [None, *index][-2:]
    try:
        right = _Frame(row, column, frozenset(var.letter for var in lead)).shortest(body)
    except _NoForm:
        return None
    is_repeated = any(var.size > 1 and var not in free_vars(body) for var in index[-2:])
    if is_repeated or _size(right) > _MAX_WRITTEN:  # a repeated row would read as one row
        return None
    if row is None and _is_transposed(right):  # a step's vector is neither row nor column
        right = _transposed(right)
    stacked = {
        read: Read(read.node, ())
        for read in reads_of(right)
        if read.index == lead and read.node.shape[:-2] == step.shape[:-2]
    }
    bare = replaced(right, stacked)
    if free_vars(bare) or any(read.node.shape[2:] for read in set(reads_of(right)) - {*stacked}):
        return MatrixEquation(Read(step, lead), right, ())
    return MatrixEquation(Read(step, ()), bare, tuple(var for var in lead if var.size > 1))


@dataclass(frozen=True)
class _Frame:
    """Which index runs down the matrix, and which across. Any other stands for one number."""

    row: Var | None
    column: Var | None
    letters: frozenset[str]  # of those others

    def over(self, row: Var | None, column: Var | None) -> "_Frame":
        return replace(self, row=row, column=column)

    def along(self, expr: Expr) -> set[Var]:
        return free_vars(expr).intersection((self.row, self.column))

    def shortest(self, expr: Expr) -> Expr:
        """What works on columns can only be written as working on the rows of a transpose."""
        forms = []
        with suppress(_NoForm):
            forms.append(self.form(expr))
        with suppress(_NoForm):
            forms.append(_transposed(self.over(self.column, self.row).form(expr)))
        if not forms:
            raise _NoForm
        return min(forms, key=_size)

    def form(self, expr: Expr) -> Expr:
        match expr:
            case Number() | Var() | Linear() if not self.along(expr) and not any(reads_of(expr)):
                return expr
            case Read():
                return self._read(expr)
            case Reduce("sum", over, body):
                return self._sum(over, body)
            case Reduce("max" | "min" as op, (var,), body):
                return self._by_rows(op, var, body)
            case Apply("divide", (Reduce("sum", (var,), body), Number(count, ""))) if (
                count == var.size and self.column not in free_vars(body)
            ):
                return _shortened(self._by_rows("mean", var, body))
            case Apply("equal", (Read() as ids, Var() as var) | (Var() as var, Read() as ids)) if (
                len(self.along(ids)) == 1 and self.along(ids) | {var} == {self.row, self.column}
            ):
                hot = apply("onehot", self.over(None, *self.along(ids)).form(ids))
                return hot if var is self.column else _transposed(hot)
            case Apply("where", (holds, Read(node) as kept, Number(0, ""))) if (
                _is_condition(holds) and np.isfinite(node.cells).all()
            ):
                return self.form(apply("multiply", holds, kept))
            case Apply("multiply", (*others, last)) if others:
                first = product_of(others)
                op = "hadamard" if self.along(first) and self.along(last) else "multiply"
                return apply(op, self.form(first), self.form(last))
            case Apply(op, args) if op not in ("where", "choose"):
                return _shortened(Apply(op, tuple(map(self.form, args))))
        raise _NoForm

    def _read(self, read: Read) -> Expr:
        """Indices become slices and look-ups, which mean what they do in numpy."""
        if joined := self._concatenated(read):
            return joined
        index: list[Expr] = []
        order: list[Var | None] = []
        for axis, (at, size) in enumerate(zip(read.index, read.node.shape, strict=True)):
            if not (along := self.along(at)):
                index.append(self.form(at))
            elif isinstance(at, Read) and axis == 0:
                axes = [self.row, self.column] if len(along) == 2 else [*along]
                index.append(self.over(*[None, *axes][-2:]).form(at))
                order += axes
            else:
                var = along.pop()
                start = linear([(1, at), (-1, var)])
                if self.along(start) or any(reads_of(start)):
                    raise _NoForm
                index.append(_slice(start, var.size, size))
                order.append(var)
        if len(set(order)) < len(order):  # a diagonal, or a cell picked from each row
            raise _NoForm
        while index and index[-1] == WHOLE:
            index.pop()
        matrix = Read(read.node, tuple(index))
        return _transposed(matrix) if order and order[-1] is self.row else matrix

    def _concatenated(self, read: Read) -> Expr | None:
        """A[k // 8, i, k % 8] is the matrices A[0], A[1], ... side by side."""
        match read.index:
            case (Apply("floor_divide", (Var() as var, Number(width))), *_) if (
                var in self.along(read) and var.size % width == 0
            ):
                if var is self.row:
                    return _transposed(self.over(self.column, self.row).form(read))
                inner, count = Var(int(width)), var.size // int(width)
                block, within = divided(var, inner.size)
                places = range(count) if count <= _MAX_LISTED else (0, count - 1)
                pieces = [replaced(read, {block: Number(k), within: inner}) for k in places]
                if var in free_vars(pieces[0]) or inner not in free_vars(pieces[0]):
                    raise _NoForm
                forms = map(self.over(self.row, inner).form, pieces)
                return apply("Concat" if count <= _MAX_LISTED else "Concat…", *forms)
        return None

    def _sum(self, over: tuple[Var, ...], body: Expr) -> Expr:
        var, *others = over
        if len(others) == 1:  # over blocks and within them: one sum, if an array has them in a line
            both = Var(var.size * others[0].size)
            line = linear([(others[0].size, var), (1, others[0])])
            block, within = divided(both, others[0].size)
            if line in walk(body):
                with suppress(_NoForm):
                    merged = replaced(body, {line: both, var: block, others[0]: within})
                    return self._sum((both,), merged)
        if others:
            return self._of_matrices(var, Reduce("sum", tuple(others), body))
        with suppress(_NoForm):
            return self._matrix_product(var, body)
        with suppress(_NoForm):
            return self._by_rows("sum", var, body)
        return self._of_matrices(var, body)

    def _matrix_product(self, var: Var, body: Expr) -> Expr:
        sides: tuple[list[Expr], list[Expr]] = [], []
        for factor in _factors(body):
            along = self.along(factor)
            if len(along) == 2:
                raise _NoForm
            is_right = self.column in along if self.column in self.along(body) else not along
            sides[is_right].append(factor)
        if not all(any(var in free_vars(factor) for factor in side) for side in sides):
            raise _NoForm
        frames = self.over(self.row, var), self.over(var, self.column)
        return apply("matmul", *map(_Frame.shortest, frames, map(product_of, sides)))

    def _by_rows(self, op: str, var: Var, body: Expr) -> Expr:
        if self.column in free_vars(body) or var not in free_vars(body):
            raise _NoForm
        return apply(op, self.over(self.row, var).form(body))

    def _of_matrices(self, var: Var, body: Expr) -> Expr:
        """A sum of whole matrices or rows, such as Σ_h attn[h]."""
        reads = [read for read in reads_of(body) if var in free_vars(read)]
        is_first = len(reads) == list(walk(body)).count(var) and all(
            read.index[0] is var and read.node.shape[0] == var.size for read in reads
        )
        if not (reads and is_first and var.letter) or var.letter in self.letters:
            raise _NoForm
        return Reduce("sum", (var,), replace(self, letters=self.letters | {var.letter}).form(body))


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, Apply) and expr.op == "multiply":
        return [factor for arg in expr.args for factor in _factors(arg)]
    return [expr]


def _is_condition(expr: Expr) -> bool:
    return isinstance(expr, Apply) and expr.op in COMPARISONS


def _slice(start: Expr, length: int, size: int) -> Expr:
    if not as_linear(start).terms and as_linear(start).constant + length == size:
        return WHOLE if length == size else apply("slice", start)
    return apply("slice", start, linear([(1, start)], length))


def _is_transposed(form: Expr) -> bool:
    return isinstance(form, Apply) and form.op == "transpose"


def _transposed(form: Expr) -> Expr:
    return children(form)[0] if _is_transposed(form) else apply("transpose", form)


def _shortened(form: Expr) -> Expr:
    """Softmax and variance, where the operations add up to them."""
    match form:
        case Apply("divide", (Apply("exp", (x,)) as top, Apply("sum", (term,)))) if top == term:
            match x:
                case Apply("subtract", (unshifted, Apply("max", (same,)))) if unshifted == same:
                    x = unshifted
            return apply("softmax", x)
        case Apply("power", (x, Number(2, ""))):
            return apply("square", x)
        case Apply("mean", (Apply("square", (Apply("subtract", (x, centre)),)),)):
            return apply("var", x) if centre == apply("mean", x) else form
    return form


def _size(form: Expr) -> int:
    inner = (part for read in reads_of(form) for at in read.index for part in walk(at))
    return sum(1 for _ in walk(form)) - sum(1 for _ in inner)
