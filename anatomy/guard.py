"""Runs a teacher's Python under a deadline, and turns its failures into errors about their line.

This is not a sandbox: in the page, the worker isolates the code. The code checks the deadline
itself, because WebKit lets a terminated worker keep spinning.
"""

import ast
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from anatomy.errors import AnatomyError, CodeError

SECONDS = 5.0
MAX_SOURCE = 100_000  # characters
MAX_PRINTED = 10_000  # characters
_MAX_REASON = 500
_TICK = "__tick__"


class _Overtime(BaseException):
    """Not an Exception, so that a teacher's `except Exception` lets it through."""


class Printed(io.TextIOBase):
    """Keeps the start of what the code prints."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) <= MAX_PRINTED:
            self.text += text[: MAX_PRINTED + 1]
            if len(self.text) > MAX_PRINTED:
                self.text = self.text[:MAX_PRINTED] + "\n…"
        return len(text)


@lru_cache(maxsize=4)
def lines_of(source: str) -> tuple[str, ...]:
    """Lines as Python counts them; `str.splitlines` also breaks at form feeds and the like."""
    return tuple(line.rstrip("\n") for line in io.StringIO(source, newline=None))


@contextmanager
def _reading(filename: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        code = (error.text or "").strip()[:_MAX_REASON]
        raise CodeError(
            "error.code_syntax", file=filename, line=error.lineno or 1, code=code, reason=error.msg
        ) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise CodeError("error.code_unreadable", file=filename, reason=error) from None


def parse(source: str, filename: str) -> ast.Module:
    if len(source) > MAX_SOURCE:
        raise CodeError("error.code_long", file=filename, limit=f"{MAX_SOURCE:,}")
    with _reading(filename):
        return ast.parse(source.removeprefix("\ufeff"), filename)


def call_at(place: ast.AST, function: str, *args: ast.expr) -> ast.Call:
    """A call to splice into a tree, reported as being on the same line as `place`."""
    name = ast.copy_location(ast.Name(function, ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(args), []), place)


def with_deadline(tree: ast.Module) -> ast.Module:
    """Makes every loop, comprehension and function look at the clock."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, ast.copy_location(ast.Expr(call_at(node, _TICK)), node))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, call_at(node.iter, _TICK))
        elif isinstance(node, ast.Lambda):
            both = ast.BoolOp(ast.And(), [call_at(node, _TICK), node.body])
            node.body = ast.copy_location(both, node)
    return tree


def build(tree: ast.Module, source: str, filename: str) -> CodeType:
    with _reading(filename):
        try:
            return compile(tree, filename, "exec")
        except SyntaxError as error:  # such as a `return` outside a function; it carries no text
            error.text = lines_of(source)[(error.lineno or 1) - 1]
            raise


@contextmanager
def watch(
    source: str, filename: str, namespace: dict[str, Any], seconds: float = SECONDS
) -> Iterator[Printed]:
    """Guards whatever runs code that lives in `namespace`."""
    deadline = time.monotonic() + seconds

    def tick() -> bool:
        if time.monotonic() > deadline:
            raise _Overtime
        return True

    namespace[_TICK] = tick
    printed = Printed()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            yield printed
    except (KeyboardInterrupt, AnatomyError):
        raise
    except BaseException as error:
        raise _blame(error, source, filename, seconds, printed.text) from None


def execute(source: str, filename: str, namespace: dict[str, Any]) -> str:
    """Runs `source` in `namespace`, and returns what it printed."""
    code = build(with_deadline(parse(source, filename)), source, filename)
    with watch(source, filename, namespace) as printed:
        exec(code, namespace)
    return printed.text


_CAUSES: dict[type[BaseException], str] = {
    _Overtime: "error.code_overtime",
    RecursionError: "error.code_recursion",
    MemoryError: "error.code_memory",
    SystemExit: "error.code_exit",
}


def _blame(error: BaseException, source: str, file: str, seconds: float, printed: str) -> CodeError:
    theirs: list[tuple[FrameType, int]] = []
    link = error.__traceback__
    while link:
        if link.tb_frame.f_code.co_filename == file:
            theirs.append((link.tb_frame, link.tb_lineno))
        link = link.tb_next
    reason = f"{type(error).__name__}: {error}"[:_MAX_REASON]
    if not theirs:
        return CodeError("error.code_unreadable", file=file, reason=reason, printed=printed)
    frame, line = theirs[-1]
    cause = next((key for kind, key in _CAUSES.items() if isinstance(error, kind)), None)
    shapes = ", ".join(_shapes(frame, line, parse(source, file)))
    return CodeError(
        cause or ("error.code_shapes" if shapes else "error.code"),
        file=file,
        line=line,
        code=lines_of(source)[line - 1].strip()[:_MAX_REASON],
        reason=reason,
        shapes=shapes,
        seconds=round(seconds),
        printed=printed,
    )


def _shapes(frame: FrameType, line: int, tree: ast.Module) -> list[str]:
    """`x (5, 16)` for each array that the failing statement reads, `w.W_Q` included."""
    statements = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt)
        and not hasattr(node, "body")
        and node.lineno <= line <= (node.end_lineno or 0)
    ]
    variables = {**frame.f_globals, **frame.f_locals}
    found = {}
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                value = variables.get(name)
            case ast.Attribute(ast.Name(id=owner), key) if isinstance(variables.get(owner), dict):
                name, value = f"{owner}.{key}", variables[owner].get(key)
            case _:
                continue
        if isinstance(shape := getattr(value, "shape", None), tuple):
            found[node.lineno, node.col_offset] = f"{name} {shape}"
    return list(dict.fromkeys(found[place] for place in sorted(found)))
