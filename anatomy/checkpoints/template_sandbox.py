"""Renders an untrusted Jinja template, with limits on its time and on the size of its values.

Jinja's sandbox keeps a template away from Python, but not from a long loop or a huge string. So
every value that it reads is paid for from a budget, and a call pays first for what it could make.
"""

import json
import time
from collections.abc import Callable, Mapping
from functools import partial, wraps
from types import GeneratorType
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from anatomy.core.errors import CheckpointError, TextError

MAX_SOURCE = 50_000  # characters
SECONDS = 5
_BUDGET = 20_000_000  # characters
_ITEM = 16  # the cost of a place in a list
_READ = "__read__"
_READS = (nodes.Name, nodes.Const, nodes.TemplateData, nodes.Getattr, nodes.Getitem)
# These take the size of their result from the digits in a string.
_FORMATTING = ("format", "format_map")


def render(source: str, variables: Mapping[str, object]) -> str:
    """The options and helpers are those that the transformers library gives a chat template."""
    if len(source) > MAX_SOURCE:
        raise CheckpointError("chat.template.long", limit=f"{MAX_SOURCE:,}")
    sandbox = _Sandbox()
    try:
        tree = _Metering().visit(sandbox.parse(source)).set_environment(sandbox)
        return sandbox.from_string(tree).render(variables)
    except (CheckpointError, TextError):
        raise
    except Exception as error:  # a template's expressions can raise any of Python's errors
        detail = error if isinstance(error, TemplateError) else repr(error)
        raise CheckpointError("chat.template.broken", detail=str(detail)[:200]) from None


class _Sandbox(ImmutableSandboxedEnvironment):
    """Serves one rendering."""

    intercepted_binops = frozenset(("*", "**", "%"))

    def __init__(self) -> None:
        extensions = ["jinja2.ext.loopcontrols", _GenerationTag]
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=extensions)
        self._left, self._deadline = _BUDGET, time.monotonic() + SECONDS
        del self.globals["lipsum"], self.filters["format"]
        self.globals |= {
            "namespace": _Namespace,
            "raise_exception": _refuse,
            "strftime_now": lambda form: time.strftime(form),
        }
        self.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        self.filters = {name: self._prepaid(each) for name, each in self.filters.items()}
        # A filter that takes the context is never run ahead of time, as a constant.
        self.filters[_READ] = pass_context(lambda _, value: self._read(value))

    def _spend(self, cost: int) -> None:
        self._left -= cost
        if self._left < 0 or time.monotonic() > self._deadline:
            raise CheckpointError("chat.template.limit", seconds=SECONDS)

    def _read(self, value: Any) -> Any:
        self._spend(_size(value))
        return value

    def _prepay(self, *operands: Any) -> None:
        """Repeating, padding, joining and replacing make at most the product of two sizes."""
        *_, second, first = sorted([1, 1, *map(_size, operands)])
        self._spend(first * second)

    def _prepaid(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def prepaid(*args: Any, **options: Any) -> Any:
            self._prepay(*args, *options.values())
            result = function(*args, **options)
            return list(result) if isinstance(result, GeneratorType) else result

        return prepaid

    def call(self, context: Any, function: Any, /, *args: Any, **options: Any) -> Any:
        given = [value for name, value in options.items() if name not in _PASSED_ALONG]
        if hasattr(function, "__self__"):  # a method, such as a string's
            self._prepay(function.__self__, *args, *given)
        return super().call(context, function, *args, **options)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and not isinstance(left, int | float):
            raise SecurityError("% formatting")
        self._prepay(left, right)
        return self._read(super().call_binop(context, operator, left, right))

    def wrap_str_format(self, value: Any) -> None:
        if getattr(value, "__name__", None) in _FORMATTING:
            raise SecurityError("str.format")


_PASSED_ALONG = ("_loop_vars", "_block_vars")  # by Jinja itself, to every call


def _size(value: Any) -> int:
    """A whole number counts as the length that it could ask for."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return sum(_ITEM + _size(item) for item in value)
    if isinstance(value, str | bytes | range):
        return len(value) + 1
    return abs(value) + 1 if isinstance(value, int) else 1


class _Metering(NodeTransformer):
    """Passes every value that the template reads through the filter that pays for it."""

    def generic_visit(self, node: nodes.Node, *args: Any, **options: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, _READS) and getattr(node, "ctx", "load") == "load":
            return nodes.Filter(node, _READ, [], [], None, None, lineno=node.lineno)
        return node


class _Namespace(Namespace):
    def __repr__(self) -> str:
        return "<Namespace>"  # its contents were not paid for when it was read


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012 (Jinja declares it so)

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: object) -> NoReturn:
    raise TextError("chat.template.refused", detail=str(message)[:200])
