"""Turns plain data into JSON values, and back again while checking it against its type."""

import base64
import dataclasses
import math
import types
import typing
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import repeat
from typing import Any, Literal, TypeVar

import numpy as np

from anatomy.core.catalogue import LANGUAGES
from anatomy.core.errors import FormatError
from anatomy.core.phrase import Phrase, is_language
from anatomy.core.user_input import is_unicode

T = TypeVar("T")
_Reader = Callable[[Any], Any]

_NOT_FINITE = ("nan", "inf", "-inf")  # JSON has no numbers for these
_PLAIN = (str, int, type(None))
_DTYPES = ("<f8", "<f4", "<i8", "<i4", "|u1", "|b1")


def dump(value: Any) -> Any:
    """Converts to JSON values, omitting fields that hold an empty default."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, (tuple, list)):
        return [dump(item) for item in value]
    if isinstance(value, np.generic):
        return dump(value.item())
    if isinstance(value, np.ndarray):
        array = value if value.dtype.str in _DTYPES else value.astype(float)
        data = base64.b64encode(array.tobytes()).decode()
        return {"dtype": array.dtype.str, "shape": list(array.shape), "data": data}
    if isinstance(value, Mapping):
        return {key: dump(item) for key, item in value.items()}
    pairs = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: dump(item) for field, item in pairs if not _is_empty(field, item)}


def _is_empty(field: dataclasses.Field[Any], item: Any) -> bool:
    """Only empty defaults are left out, so a stored value never depends on a later default."""
    return type(item) is type(field.default) and item in (None, "", ())


class _Mismatch(Exception):
    def __init__(self, expected: str, *path: object) -> None:
        self.expected, self.path = expected, list(path)


def parse(kind: type[T] | Any, data: Any) -> T:
    """Builds a `kind` from JSON values, or says which key is wrong."""
    try:
        value: T = _reader(typing.cast(Any, kind))(data)
    except _Mismatch as error:
        key = ".".join(map(str, reversed(error.path)))[:200] or "/"
        raise FormatError("error.format", key=key, expected=error.expected) from None
    except RecursionError:
        raise FormatError("error.format_deep") from None
    return value


def _at(key: object, read: _Reader, data: Any) -> Any:
    try:
        return read(data)
    except _Mismatch as error:
        error.path.append(key)
        raise


def _require(holds: bool, expected: str) -> None:
    if not holds:
        raise _Mismatch(expected)


@cache
def _reader(kind: Any) -> _Reader:
    origin, args = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return lambda data: _either(args, data)
    if origin is Literal:
        return lambda data: _one_of(args, data)
    if origin in (tuple, list):
        return lambda data: origin(_items(args if origin is tuple else (*args, ...), data))
    if kind is Phrase:
        return _phrase
    if origin in (dict, Mapping):
        return lambda data: _mapping(args[0], args[1], data)
    if dataclasses.is_dataclass(kind):
        # A field is needed if its default and its factory are both MISSING.
        needed = [each for each in dataclasses.fields(kind) if each.default is each.default_factory]
        return partial(_record, kind, typing.get_type_hints(kind), needed)
    if hasattr(kind, "_fields"):
        kinds = tuple(typing.get_type_hints(kind).values())
        return lambda data: kind._make(_items(kinds, data))
    exact = type(None) if kind is None else kind
    return {float: _float, np.ndarray: _array}.get(origin) or partial(_exactly, exact)


def _exactly(kind: Any, data: Any) -> Any:
    if type(data) is not kind:
        raise _Mismatch(kind.__name__)
    _require(kind is not str or is_unicode(data), "Unicode text")
    return data


def _float(data: Any) -> float:
    _require(
        (type(data) in (int, float) and not abs(data) > 1.8e308) or data in _NOT_FINITE, "float"
    )
    return float(data)


def _one_of(options: tuple[Any, ...], data: Any) -> Any:
    if not any(type(data) is type(option) and data == option for option in options):
        raise _Mismatch(" | ".join(map(repr, options)))
    return data


def _either(options: tuple[Any, ...], data: Any) -> Any:
    if data is None and type(None) in options:
        return None
    for option in options[:-1]:
        try:
            return _reader(option)(data)
        except _Mismatch:
            if options[1:] == (type(None),):
                raise
    return _reader(options[-1])(data)


def _items(kinds: tuple[Any, ...], data: Any) -> list[Any]:
    _require(type(data) is list, "list")
    if kinds[1:] == (...,):
        return [*map(_at, range(len(data)), repeat(_reader(kinds[0])), data)]
    _require(len(data) == len(kinds), f"list of {len(kinds)}")
    return [_at(number, _reader(kinds[number]), item) for number, item in enumerate(data)]


def _mapping(keys: Any, values: Any, data: Any) -> dict[Any, Any]:
    _require(type(data) is dict, "object")
    return {_reader(keys)(key): _at(key, _reader(values), item) for key, item in data.items()}


def _phrase(data: Any) -> Phrase:
    texts = _mapping(str, str, data)
    for key in texts:
        if not is_language(key):
            raise _Mismatch(" | ".join(LANGUAGES), key)
    return Phrase(**texts)


def _record(kind: Any, hints: dict[str, Any], needed: list[Any], data: Any) -> Any:
    _require(type(data) is dict, "object")
    for key in data.keys() - hints.keys():
        raise _Mismatch(" | ".join(hints), key)
    for field in needed:
        if field.name not in data:
            raise _Mismatch(getattr(field.type, "__name__", "value"), field.name)
    return kind(**{key: _at(key, _reader(hints[key]), item) for key, item in data.items()})


def _array(data: Any) -> np.ndarray:
    try:
        _require(data["dtype"] in _DTYPES, "array")
        return np.frombuffer(base64.b64decode(data["data"]), data["dtype"]).reshape(data["shape"])
    except (KeyError, TypeError, ValueError):
        raise _Mismatch("array") from None
