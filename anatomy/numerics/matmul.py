"""Computes `a @ b` quickly where numpy has no BLAS, as in the browser.

A large product goes to a SIMD kernel once one is installed. Otherwise `einsum` has quicker loops
than `@`. Under `reusing`, a row of `x @ W` is not computed twice. It is reused only if every bit of
its input is the same and W cannot have changed, so a result never depends on what ran before.
"""

import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import cast

import numpy as np

HAS_BLAS = sys.platform != "emscripten"
_LARGE_MATRIX = 2**16  # cells; below these two sizes, plain `@` takes no time
_WIDE_STACK = 384  # matrices x columns
_TILE = 2**22  # cells of W that are copied at a time, where its type or layout must change
_MOST_TERMS = 2**30  # in one einsum, which counts them in 32 bits
_SPARE_ROWS = 16  # so that a few other rows do not push out the sequence being extended
_MEMO_BYTES = 2**28  # for all matrices together


@dataclass
class _Memo:
    """Rows of `x @ W` for one W, by the bytes of the row of x, least recently used first."""

    rows: dict[bytes, bytes] = field(default_factory=dict)
    room: int = 0  # rows
    size: int = 0  # bytes, when full


_memos: dict[tuple[object, ...], _Memo] = {}
_is_reusing = ContextVar("is_reusing", default=False)

# Sets its third argument to `x @ columns.T`. All three are float32 and C-contiguous, and a row's
# bits must not depend on the other rows. The worker installs one along with a checkpoint.
kernel: Callable[[np.ndarray, np.ndarray, np.ndarray], None] | None = None


@contextmanager
def reusing() -> Iterator[None]:
    """Trades memory for time. It is for edited code, which runs on the same text many times."""
    token = _is_reusing.set(True)
    try:
        yield
    finally:
        _is_reusing.reset(token)


def matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Every matrix product of a model passes through here."""
    return a @ b if HAS_BLAS else without_blas(a, b)


def without_blas(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if _is_float32_product(a, b):
        if b.ndim == 2 and b.size >= _LARGE_MATRIX:
            rows = np.ascontiguousarray(a).reshape(-1, len(b))
            product = _remembered(rows, b) if _is_reusing.get() else _product(rows, b)
            return product.reshape(*a.shape[:-1], -1)
        stacks = a.ndim == b.ndim == 3 and len(a) == len(b)
        if stacks and len(b) * max(b.shape[1:]) >= _WIDE_STACK:
            return _stacked(a, b)
    return cast(np.ndarray, a @ b)


def _is_float32_product(a: np.ndarray, b: np.ndarray) -> bool:
    """Anything else, mistakes included, is left to numpy."""
    if type(a) is not np.ndarray or type(b) is not np.ndarray:
        return False
    fits = a.ndim >= 1 and b.ndim >= 2 and a.size > 0 and a.shape[-1] == b.shape[-2]
    return fits and b.dtype == np.float32 and a.dtype in (np.float32, np.float64)


def _stacked(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The stack's axis ends up innermost in memory.

    numpy sums an innermost axis pairwise, so a row's last bit would change when zeros are
    appended to it, and no later row could be reused. Any other axis is summed in order.
    """
    product = np.einsum("hik,hkj->hij", np.ascontiguousarray(a), b)
    return np.ascontiguousarray(product.transpose(1, 2, 0)).transpose(2, 0, 1)


def _product(x: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Quickest when w's columns are contiguous: each cell is then one dot product."""
    if w.size > _TILE and len(w) < _TILE and not (w.flags.f_contiguous and w.dtype == x.dtype):
        width = _TILE // len(w)
        tiles = (w[:, start : start + width] for start in range(0, w.shape[1], width))
        return np.hstack([_product(x, tile) for tile in tiles])
    columns, product = np.ascontiguousarray(w.T, x.dtype), np.empty((len(x), w.shape[1]), x.dtype)
    if kernel and x.dtype == np.float32:
        kernel(x, columns, product)
    else:
        height = max(_MOST_TERMS // w.size, 1)
        for top in range(0, len(x), height):
            np.einsum("ik,jk->ij", x[top : top + height], columns, out=product[top : top + height])
    return product


def _remembered(x: np.ndarray, w: np.ndarray) -> np.ndarray:
    memo = _memo(x, w, len(x) + _SPARE_ROWS)
    if memo is None:
        return _product(x, w)
    keys = [row.tobytes() for row in x]
    new = {key: place for place, key in enumerate(keys) if key not in memo.rows}
    if new:
        results = _product(x[list(new.values())], w)
        memo.rows.update(zip(new, (row.tobytes() for row in results), strict=True))
    for key in keys:
        memo.rows[key] = memo.rows.pop(key)
    if len(new) < len(keys):
        joined = bytearray().join([memo.rows[key] for key in keys])
        results = np.frombuffer(joined, x.dtype).reshape(len(x), -1)
    for key in list(memo.rows)[: -memo.room]:
        del memo.rows[key]
    return results


def _memo(x: np.ndarray, w: np.ndarray, room: int) -> _Memo | None:
    """The memo for w. Only a view of `bytes` has one, because nothing can write to it."""
    owner = w.base if isinstance(w.base, np.ndarray) else w
    memory: object = owner.base
    if type(memory) is not bytes:
        return None
    key = (id(owner), w.__array_interface__["data"][0], w.shape, w.strides, x.dtype)
    if key not in _memos:
        _memos[key] = _Memo()
        weakref.finalize(owner, _memos.pop, key)
    memo = _memos[key]
    if room > memo.room:
        size = room * sum(w.shape) * x.itemsize
        if sum(other.size for other in _memos.values()) - memo.size + size > _MEMO_BYTES:
            return None
        memo.room, memo.size = room, size
    return memo
