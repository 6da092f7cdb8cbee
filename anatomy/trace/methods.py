"""The methods of a traced array, and the `np` that a traced program imports."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from anatomy.guard.isolation import own
from anatomy.trace import moves
from anatomy.trace.nodes import Constant
from anatomy.trace.rules import cast
from anatomy.trace.scalar import on_arrays, vectorized
from anatomy.trace.values import Traced, call, escape, record, unwrap, wrap
from anatomy.trace.writes import WRITERS, write

_CONSTANTS = {"pi": "π", "e": "e"}


def _in_place(function: Any, array: Traced, *args: Any, **kwargs: Any) -> None:
    result = call(function, array, *args, **kwargs)
    array.become(result.node, result.raw)


def _item(array: Any, *index: int) -> Any:
    cell = array.ravel()[index or 0] if len(index) < 2 else array[index]
    value = cell.raw.item()
    return wrap(cast(value, cell), value) if type(value) in (int, float) else value


def _spread(function: Any) -> Callable[..., Any]:
    """`x.reshape(2, 8)` is `np.reshape(x, (2, 8))`."""
    return lambda x, *sizes, **kwargs: call(
        function, x, sizes[0] if len(sizes) == 1 else sizes or None, **kwargs
    )


METHODS: dict[str, Callable[..., Any]] = {
    "__setitem__": moves.assign,
    "reshape": _spread(np.reshape),
    "transpose": _spread(np.transpose),
    "copy": lambda x, order="C": call(np.copy, x, order=order),
    "flatten": lambda x, order="C": x.ravel(order).copy(),
    "fill": lambda x, value: moves.assign(x, ..., value),
    "sort": partial(_in_place, np.sort),
    "partition": partial(_in_place, np.partition),
    "put": partial(write, np.put),
    "item": _item,
    "tolist": lambda x: [row.tolist() for row in x] if x.ndim else x.item(),
}


class Recording:
    """Stands in for `numpy`, `math` or one of their members, so that `np.arange` is seen too."""

    def __init__(self, real: Any) -> None:
        self._real = own(real)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._real in (np.vectorize, np.frompyfunc):
            return _vectorize(self._real, *args, **kwargs)
        if getattr(self._real, "__name__", "") in WRITERS:
            return write(self._real, *args, **kwargs)
        if self._real is np.nan_to_num and not kwargs.pop("copy", True):
            args[0][...] = call(self._real, *args, **kwargs)
            return args[0]
        if _is_generator(getattr(self._real, "__self__", None)):
            return _draw(self._real, *args, **kwargs)
        result = call(on_arrays(self._real, args), *args, **kwargs)
        return Recording(result) if _is_generator(result) else result

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._real, name)
        if name in _CONSTANTS and isinstance(self._real, ModuleType):
            return wrap(record(Constant, _CONSTANTS[name], member), member)
        is_function = callable(member) and not isinstance(member, type)
        if is_function or isinstance(member, ModuleType) or member is np.vectorize:
            member = vars(self)[name] = Recording(member)  # kept, for code that assigns to it
        return member


def _is_generator(value: Any) -> bool:
    """Goes by the type's name, because numpy.random is slow to import."""
    return type(value).__name__ in ("Generator", "RandomState")


def _draw(method: Any, *args: Any, **kwargs: Any) -> Any:
    """Random numbers are an outside value, unless they are drawn from or around an array."""

    def setting(value: Any) -> Any:
        if type(value) is Traced and value.raw.ndim:
            return value
        escape(value)
        return unwrap(value)

    return call(method, *map(setting, args), **{k: setting(v) for k, v in kwargs.items()})


def _vectorize(maker: Any, *args: Any, **kwargs: Any) -> Any:
    if not args:  # as a decorator with options
        return partial(_vectorize, maker, **kwargs)
    function = args[0]._real if type(args[0]) is Recording else args[0]
    return vectorized(args[0], maker(function, *args[1:], **kwargs))
