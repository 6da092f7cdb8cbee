"""Stand-ins for arrays and numbers. numpy computes each result; a rule then says what it was."""

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from anatomy.numerics.matmul import matmul
from anatomy.trace.graph import is_from_data, unravel
from anatomy.trace.nodes import Constant, Node, Opaque, Outside
from anatomy.trace.source import FILENAME

MAX_NODES = 200_000
OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power",
    "floordiv": "floor_divide", "mod": "remainder", "neg": "negative", "pos": "positive",
    "abs": "absolute", "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal",
    "eq": "equal", "ne": "not_equal", "and": "bitwise_and", "or": "bitwise_or",
    "xor": "bitwise_xor", "invert": "invert",
}  # fmt: skip
_FACTS = {"shape", "ndim", "size", "dtype", "nbytes", "itemsize", "strides", "flags"}
_PROPERTIES = {"T": np.transpose, "mT": np.matrix_transpose, "real": np.real, "imag": np.imag}
_NUMPY = np.ndarray | np.generic

# From (result, *args, **kwargs) to the result's node. Raising NoRule makes the call a black box.
Rule = Callable[..., Node]
N = TypeVar("N", bound=Node)


class NoRule(Exception):
    """This form of a call has no rule."""


class TooMuch(BaseException):
    """The program is too long to record."""


@dataclass
class TraceState:
    """The state of one traced run."""

    rules: Mapping[object, Rule]  # by numpy's function
    methods: Mapping[str, Callable[..., Any]]  # of an array, where numpy has no such function
    literals: frozenset[complex]
    nodes: int = 0
    # For each call that branched or counted by an array's value, the line where it first did.
    decisions: dict[Any, int] = field(default_factory=dict)
    escaped: list[Node] = field(default_factory=list)  # values that plain Python was given

    def spend(self, nodes: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES:
            raise TooMuch


SESSION: ContextVar[TraceState] = ContextVar("session")


def program_frames() -> Iterator[Any]:
    """The running calls of the program's own functions, innermost first."""
    frame: Any = sys._getframe(1)
    while frame:
        if frame.f_code.co_filename == FILENAME:
            yield frame
        frame = frame.f_back


def current_line() -> int:
    frame: Any = sys._getframe(1)
    while frame and frame.f_code.co_filename != FILENAME:
        frame = frame.f_back
    return int(frame.f_lineno) if frame else 0


def record(kind: type[N], name: str, value: Any, *args: Node, **fields: Any) -> N:
    SESSION.get().spend(1)
    if type(value) is np.ndarray:
        value.setflags(write=False)  # a write that no rule knows of fails instead of lying
    return kind.of(name, value, args, current_line(), **fields)


def escape(values: Any) -> None:
    """Notes that these may be computed with out of sight, which a gradient must not overlook."""
    if session := SESSION.get(None):
        session.escaped += [leaf.node for leaf in leaves(values) if is_traced(leaf)]


def _outside(value: Any, made_from: Any) -> Node:
    session, node = SESSION.get(), record(Outside, "", value)

    def is_harmless(leaf: Any) -> bool:
        if type(leaf) is float:
            return leaf in session.literals
        if isinstance(leaf, _NUMPY):
            return leaf.dtype.kind in "biu"
        return leaf is None or isinstance(leaf, int | str | type | np.dtype)

    if node.dtype.kind in "fc" and not all(map(is_harmless, leaves(made_from))):
        node.suspects, session.escaped = tuple(session.escaped), [node]
    return node


class TracedInt(int):
    node: Node


class TracedFloat(float):
    node: Node


class Traced:
    """Stands in for an array or a numpy scalar.

    Nodes never change: a write points the stand-in at a new one. A view remembers its base, so
    that a write to either reaches the other.
    """

    __slots__ = ("_node", "_raw", "base", "seen", "take", "writes")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, node: Node, raw: Any) -> None:
        self._node, self._raw = node, raw
        self.base: Traced | None = None
        self.take: Callable[[Any], Any] = _itself  # makes this view from its base
        self.writes = self.seen = 0

    def as_view_of(self, base: "Traced", take: Callable[[Any], Any]) -> "Traced":
        self.base, self.take, self.seen = base, take, base.writes
        return self

    def _refresh(self) -> None:
        if self.base is not None:
            self.base._refresh()
            if self.seen != self.base.writes:
                fresh = self.take(self.base)
                self._node, self._raw, self.seen = fresh._node, fresh._raw, self.base.writes
                self.writes += 1

    @property
    def node(self) -> Node:
        if self.base is not None:
            self._refresh()
        return self._node

    @node.setter
    def node(self, node: Node) -> None:
        self._node = node

    @property
    def raw(self) -> Any:
        if self.base is not None:
            self._refresh()
        return self._raw

    def become(self, node: Node, raw: Any) -> None:
        """Records a write."""
        self._refresh()
        self._node, self._raw = node, raw
        self.writes += 1
        if (base := self.base) is not None:
            places = self.take(np.arange(base.raw.size).reshape(base.raw.shape))
            base[unravel(np.asarray(places), base.raw.shape)] = Traced(node, raw)
            self.seen = base.writes

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # so that isinstance(x, np.ndarray) holds, as it does untraced
        return type(self._raw)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        escape(self)
        return np.array(self.raw, dtype)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return call(function, *args, **kwargs)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        return call(ufunc if method == "__call__" else getattr(ufunc, method), *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return call(operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        SESSION.get().methods["__setitem__"](self, key, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in _FACTS:
            return getattr(self.raw, name)
        if name in _PROPERTIES:
            return call(_PROPERTIES[name], self)
        if method := SESSION.get().methods.get(name):
            return partial(method, self)
        return partial(call, vars(np).get(name, getattr(type(self.raw), name)), self)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self.raw)))


def _itself(value: Any) -> Any:
    return value


def is_traced(value: Any) -> bool:
    return type(value) in (Traced, TracedInt, TracedFloat)


def each(value: Any, change: Callable[[Any], Any]) -> Any:
    """Applies `change` to the leaves of nested lists, tuples and slices."""
    kind = type(value)
    if kind in (list, tuple):
        return kind(each(item, change) for item in value)
    if kind is slice:
        return slice(change(value.start), change(value.stop), change(value.step))
    return change(value)


def leaves(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def unwrap(value: Any) -> Any:
    kind = type(value)
    if kind is Traced:
        return value.raw
    if kind in (list, tuple, slice):
        return each(value, unwrap)
    if kind is TracedFloat:
        return float(value)
    return value.node.held if kind is TracedInt else value


def wrap(node: Node, raw: Any) -> Any:
    if type(raw) in (int, float):
        number = TracedInt(raw) if type(raw) is int else TracedFloat(raw)
        number.node = node
        escape(number if node.args else ())  # Python reads a float without a call that is seen
        return number
    return Traced(node, raw)


def node_of(value: Any) -> Node:
    if is_traced(value):
        node: Node = value.node
        return node
    if type(value) in (list, tuple):
        return node_of(call(np.array, value))
    if type(value) is int and value not in SESSION.get().literals:
        return record(Constant, "", value, is_counted=True)
    if isinstance(value, int) or (
        isinstance(value, float | complex)
        and (value in SESSION.get().literals or value in (math.inf, -math.inf))
    ):
        return record(Constant, "", value)
    return _outside(np.array(value), np.asarray(value))


def is_numeric(value: Any) -> bool:
    return type(value) in (int, float) or (
        isinstance(value, _NUMPY) and value.dtype.kind in "biufc"
    )


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls a numpy function on stand-ins."""
    if kwargs.get("out") is not None:
        out = leaves(kwargs.pop("out"))[0]
        chosen = kwargs.pop("where", True) if isinstance(function, np.ufunc) else True
        result = call(function, *args, **kwargs)
        out[...] = result if chosen is True else call(np.where, chosen, result, out)
        return out
    result = _call_plainly(function, *args, **kwargs)
    if type(result) in (list, tuple) and result and all(map(is_numeric, result)):
        if type(result[0]) is int:  # a shape
            return result
        return type(result)(
            recorded(function, item, args, {**kwargs, "piece": number})
            for number, item in enumerate(result)
        )
    if is_numeric(result):
        return recorded(function, result, args, kwargs)
    if not isinstance(result, bool | str | np.dtype):
        escape([args, list(kwargs.values())])
    return result


def recorded(function: Any, result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The stand-in for the result of a call that numpy has made."""
    first = args[0] if args else None
    if type(result) is np.ndarray and any(result is given for given in args):
        result = result.view()  # recording locks the array, and this one is the caller's own
    try:
        node = _rule_for(function)(result, *args, **kwargs)
    except (NoRule, TypeError, ValueError):  # numpy took these arguments, but the rule does not
        node = black_box(function, result, [args, list(kwargs.values())])
    wrapped = wrap(node, result)
    if (
        type(first) is Traced
        and type(result) is np.ndarray
        and (result.base is not None or result is first.raw)
        and np.may_share_memory(result, first.raw)
    ):
        piece = kwargs.pop("piece", None)

        def take(base: Any) -> Any:
            run = call if type(base) is Traced else _call_plainly
            again = run(function, base, *args[1:], **kwargs)
            return again if piece is None else again[piece]

        wrapped.as_view_of(first, take)
    return wrapped


def _call_plainly(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    return function(*map(unwrap, args), **{key: unwrap(value) for key, value in kwargs.items()})


def _rule_for(function: Any) -> Rule:
    rules = SESSION.get().rules
    if function in rules:
        return rules[function]
    # All ufuncs share one rule, and so does each of their methods.
    owner = getattr(function, "__self__", function)
    key = (np.ufunc, "" if owner is function else function.__name__)
    if isinstance(owner, np.ufunc) and key in rules:
        return lambda result, *args, **kwargs: rules[key](result, owner, *args, **kwargs)
    raise NoRule


def black_box(function: Any, result: Any, given: Any) -> Node:
    args = [leaf.node for leaf in leaves(given) if is_traced(leaf)]
    if not args:
        return _outside(result, given)
    return record(Opaque, getattr(function, "__name__", "call"), result, *args)


def _note_decision(node: Node) -> None:
    session, frame = SESSION.get(None), next(program_frames(), None)
    if session and frame and frame not in session.decisions and is_from_data(node):
        session.decisions[frame] = frame.f_lineno


def _update(function: Any, array: Traced, other: Any) -> Any:
    """`array += other`, and the like."""
    result = call(function, array, other)
    if not isinstance(array.raw, np.ndarray):  # a scalar cannot be written to
        return result
    if result.dtype != array.raw.dtype:
        result = result.astype(array.raw.dtype)
    array.become(result.node, result.raw)
    return array


def _forward(name: str, function: Any) -> None:
    def method(self: Traced, *args: Any) -> Any:
        if function in (bool, operator.index, operator.contains):
            _note_decision(self.node)
        elif function in (float, complex, round):
            escape(self)
        return function(self.raw, *unwrap(args))

    setattr(Traced, name, method)


for _name, _function in {
    "len": len, "bool": bool, "float": float, "int": int, "complex": complex, "repr": repr,
    "str": str, "format": format, "index": operator.index, "contains": operator.contains,
    "round": round,
}.items():  # fmt: skip
    _forward(f"__{_name}__", _function)


def _overload(kind: type, name: str, function: Any) -> None:
    setattr(kind, f"__{name}__", lambda self, *other: call(function, self, *other))
    setattr(kind, f"__r{name}__", lambda self, other: call(function, other, self))
    if kind is Traced:
        setattr(kind, f"__i{name}__", lambda self, other: _update(function, self, other))


_overload(Traced, "matmul", matmul)
for _name in OPERATORS:
    _overload(Traced, _name, getattr(operator, f"__{_name}__"))
for _name in ("add", "sub", "mul", "truediv"):  # so that `sum(...)` and `total += x` are seen
    _overload(TracedFloat, _name, getattr(operator, _name))
