"""Runs a program, plainly or traced, and collects its steps."""

import builtins
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np

from anatomy.core.errors import CodeError
from anatomy.core.names import unused
from anatomy.guard.blame import Overtime
from anatomy.numerics.incremental import Growing
from anatomy.numerics.matmul import matmul
from anatomy.trace.graph import is_from_data, is_shown, reads
from anatomy.trace.methods import METHODS, Recording
from anatomy.trace.nodes import (
    Alias,
    Constant,
    Elementwise,
    Helper,
    Input,
    Local,
    Move,
    Node,
    Replaced,
    Step,
)
from anatomy.trace.source import FILENAME, OPERATORS, Program
from anatomy.trace.table import RULES
from anatomy.trace.values import (
    MAX_NODES,
    SESSION,
    TooMuch,
    Traced,
    TracedFloat,
    TraceState,
    call,
    is_numeric,
    is_traced,
    node_of,
    program_frames,
    record,
    unwrap,
    wrap,
)

MAX_STEPS = 2_000
MAX_BYTES = 320_000_000  # in one step: the logits of 512 tokens over Qwen's 151,936 words fit
_MAX_DEPTH = 100  # calls around a step: a runaway recursion is named before it runs out of steps
_OPERATORS = {name: getattr(operator, name) for name in OPERATORS.values()} | {"matmul": matmul}
_NUMBERS = (int, float)

# An assignment's name, line and shape letters, and whether it binds the name or writes into it.
Facts = tuple[str, int, tuple[str, ...] | None, bool]
Change = Callable[[np.ndarray], np.ndarray]
# From a step and the node of what its line computed, to the node that the step is to be instead.
Replace = Callable[[Step, Node], Node]


class StepPrefix:
    """An argument that gives its `path` to the steps computed in the call it was passed to."""

    path: str


class Plain:
    """A run on numpy's own arrays. A traced run's steps are checked against its steps."""

    def __init__(self, program: Program, keep: bool = True) -> None:
        self.program, self.keep = program, keep
        self.steps: dict[str, Step] = {}
        self.changes: dict[str, Change] = {}  # what the program gets for these steps and weights
        self.replacements: Mapping[str, Replace] = {}  # by the name of the step
        self.result = ""  # the name of the step that `add_result` made
        self.scope = ""  # for steps in calls that were passed none
        self.namespace: dict[str, Any] = {
            "__name__": "model",
            "__assigned__": self._assigned,
            "__helper__": lambda function: function,
            "__builtin__": lambda function, *args: function(*args),
            **{f"__{name}__": function for name, function in _OPERATORS.items()},
        }

    def given(self, kind: type[Node], name: str, value: Any) -> Any:
        """What the program receives for a weight, an input or a setting."""
        return self.changes[name](value) if name in self.changes else value

    def run(self, drive: Callable[["Plain"], Any]) -> Any:
        try:
            with np.errstate(all="ignore"):
                exec(self.program.code, self.namespace)
                return drive(self)
        finally:  # the hook leads back here, and a cycle would keep a dropped run's arrays alive
            del self.namespace["__assigned__"]

    def add_result(self, name: str, value: Any, line: int, function: str) -> None:
        """Makes a step of the number that one of the program's functions returned."""
        self._assigned(value, (name, line, (), True))
        self.result = next(reversed(self.steps))
        self.steps[self.result].functions = (function,)

    def _assigned(self, value: Any, facts: Facts) -> Any:
        name, line, letters, binds = facts
        if letters is not None and self._is_kept(name) and _has_heatmap(value):
            step = self._add_step(np.array(value), name, line, letters, ())
            change = self.changes.get(step.name)
            if change or step.replaced:
                cells = change(step.cells) if change else step.cells.copy(order="K")
                if binds:
                    return cells[()]
                value[...] = cells
        return value

    def _is_kept(self, name: str) -> bool:
        """A step that is to be replaced needs its full name, and so do its namesakes."""
        return self.keep or any(f".{name}" in f".{full}" for full in self.replacements)

    def _add_step(
        self, value: Any, name: str, line: int, letters: tuple[str, ...], args: tuple[Node, ...]
    ) -> Step:
        scope, functions = _whereabouts()
        if len(functions) > _MAX_DEPTH:
            raise RecursionError
        if len(self.steps) >= MAX_STEPS:
            raise CodeError("error.code_steps", file=FILENAME, line=line, steps=f"{MAX_STEPS:,}")
        if value.size > (cells := MAX_BYTES // max(value.dtype.itemsize, 4)):
            raise CodeError("error.code_cells", file=FILENAME, line=line, cells=f"{cells:,}")
        scope = scope or self.scope
        name = unused(f"{scope}.{name}" if scope else name, self.steps)
        if type(value) is np.ndarray:
            value.setflags(write=False)
        step = Step.of(name, value, args, line, letters=letters, functions=functions)
        if name in self.replacements:
            _replace_cells(step, self.replacements[name])
        self.steps[name] = step
        return step


class Tracing(Plain):
    """A run on stand-ins. Given a plain run's steps, it explains only those that it reproduces."""

    def __init__(self, program: Program, truth: dict[str, Step] | None = None) -> None:
        super().__init__(program)
        self.truth = truth
        self._stop = "doubt.untraced", ""  # why steps may be missing, and the limit reached
        self.namespace |= {
            "__builtins__": {**vars(builtins), "__import__": _import},
            "__helper__": self._helper,
            "__builtin__": _builtin,
            **{f"__{name}__": partial(_operate, op) for name, op in _OPERATORS.items()},
        }
        self.leaves: dict[str, Node] = {}
        self._numbers: dict[str, Any] = {}
        self.saw_everything = False  # no value steered Python itself, or left the tracer's sight
        self._decisions = 0  # how many there were at the last step

    def given(self, kind: type[Node], name: str, value: Any) -> Any:
        if not is_numeric(value):
            return value
        value = value.view() if type(value) is np.ndarray else value
        self.leaves[name] = record(kind, name, value)
        if kind is Constant:
            self._numbers[name] = value
        return wrap(self.leaves[name], value)

    def run(self, drive: Callable[[Plain], Any]) -> Any:
        token = SESSION.set(session := TraceState(RULES, METHODS, self.program.literals))
        try:
            result = super().run(drive)
            unseen = (is_from_data(x) or getattr(x, "suspects", ()) for x in session.escaped)
            self.saw_everything = not (session.decisions or any(unseen))
            return result
        except TooMuch:
            self._stop = "doubt.long", f"{MAX_NODES:,}"
            raise
        except Overtime as seconds:
            self._stop = "doubt.slow", str(seconds)
            raise
        finally:
            SESSION.reset(token)
            self.namespace.clear()  # here every labelled function leads back too

    def all_steps(self) -> dict[str, Step]:
        """The plain run's steps, each with its formula if the traced run got that far."""
        if self.truth is None:
            return self.steps
        return {
            name: self.steps.get(name) or _doubted(plain, *self._stop)
            for name, plain in self.truth.items()
        }

    def _assigned(self, value: Any, facts: Facts) -> Any:
        name, line, letters, binds = facts
        if not (is_traced(value) or is_numeric(value)):
            return value
        if type(value) is np.ndarray:  # such as a generator's draws: from here on it has a name
            value = Traced(outside := node_of(value), outside.value)
        if letters is not None and _has_heatmap(raw := unwrap(value)):
            fixed = Growing.keep if type(raw) is Growing else np.asarray
            array = fixed(raw) if is_traced(value) else np.array(raw)
            step = self._add_step(array, name, line, letters, (node_of(value),))
            step.numbers, step.decision = dict(self._numbers), self._decision()
            if step.replaced and binds:
                value = Traced(step.args[0], step.cells[()])
            elif step.replaced:
                value.become(step.args[0], step.cells)
            return self._checked(step, value)
        self._numbers.pop(name, None)
        if type(value) is Traced:
            if not is_shown(value.node) and not isinstance(value.node, Local | Input):
                value.node = _named(Local, name, value.node, line)
            return value
        if not isinstance(value, _NUMBERS) or isinstance(value, np.generic):
            return value
        node = node_of(value)
        if isinstance(node, Constant) or (isinstance(value, int) and _is_fixed(node)):
            self._numbers[name] = unwrap(value)
            return wrap(record(Constant, name, unwrap(value)), unwrap(value))
        return wrap(_named(Local, name, node, line), unwrap(value))

    def _decision(self) -> int:
        """The line of a decision that was made since the last step, or in a call still running."""
        made = SESSION.get().decisions
        if not made:
            return 0
        recent, self._decisions = list(made.values())[self._decisions :], len(made)
        return max([*recent, *(made.get(frame, 0) for frame in program_frames())], default=0)

    def _checked(self, step: Step, value: Any) -> Any:
        plain = step if self.truth is None else self.truth.get(step.name)
        if plain is None:
            return value
        if plain is not step and not (
            plain.line == step.line and is_close(plain.cells, step.cells)
        ):
            self.steps[step.name] = step = _doubted(plain, "doubt.differs")
            return Traced(step, step.value)
        step.held = plain.held
        if type(value) is not Traced:
            return wrap(step, unwrap(value)) if type(value) is TracedFloat else value
        if is_shown(value.node):  # a second name for a step: the first keeps its own
            return Traced(step, value.raw).as_view_of(value, lambda base: base[...])
        value.node = step
        return value

    def _helper(self, function: Any) -> Any:
        """Labels a function's result with its name, unless the function has steps of its own."""

        @wraps(function)
        def labelled(*args: Any, **kwargs: Any) -> Any:
            steps = len(self.steps)
            given = {arg.node for arg in args if type(arg) is Traced}
            result = function(*args, **kwargs)
            if (
                type(result) is Traced
                and steps == len(self.steps)
                and _computes(result.node, given)
            ):
                only = next(iter(given)) if len(given) == 1 else None
                line = result.node.line
                result.node = _named(Helper, function.__name__, result.node, line, argument=only)
            return result

        return function if function.__name__.startswith("__") else labelled


def _replace_cells(step: Step, replace: Replace) -> None:
    computed = Replaced.of("computed", step.cells, step.args, step.line)
    node = replace(step, computed)
    if node is not computed:
        cells = np.empty_like(step.cells)  # laid out alike, so that later sums round alike
        cells[...] = node.value
        cells.setflags(write=False)
        step.sources = reads(computed)  # its place in the model stays, even if no cell of it does
        step.args, step.held, step.replaced = (node,) if step.args else (), cells, computed


def _computes(result: Node, given: set[Node]) -> bool:
    """A helper that only rearranges its argument needs no label: the indices say it all."""
    while result not in given and isinstance(result, Move | Local) and len(result.args) == 1:
        result = result.args[0]
    return result not in given and not is_shown(result)


def _named(kind: type[Alias], name: str, node: Node, line: int, **fields: Any) -> Node:
    return kind(name, (node,), line, node.shape, node.dtype, node.held, **fields)


def _doubted(plain: Step, reason: str, limit: str = "") -> Step:
    return replace(plain, doubt=reason, limit=limit)


def is_close(a: np.ndarray, b: np.ndarray) -> bool:
    """Equal up to the last bits, which depend on how an array lies in memory."""
    if a.shape != b.shape:
        return False
    if np.array_equal(a, b):
        return True
    slack = 64 * np.finfo(a.dtype).eps if a.dtype.kind == "f" else 0
    size = np.abs(a, where=np.isfinite(a), out=np.zeros(a.shape)).mean()
    return bool(np.allclose(a, b, slack, slack * size, equal_nan=True))


def _has_heatmap(value: Any) -> bool:
    return is_numeric(value) and np.size(value) > 0 and not np.iscomplexobj(value)


def _is_fixed(node: Node) -> bool:
    return isinstance(node, Constant) or (
        isinstance(node, Elementwise) and all(map(_is_fixed, node.args))
    )


def _whereabouts() -> tuple[str, tuple[str, ...]]:
    """The innermost scope among the running functions' arguments, and those functions' names."""
    scope, functions = "", []
    for frame in program_frames():
        code = frame.f_code
        if not code.co_name.startswith("<"):
            functions.append(code.co_name)
            if not scope:
                variables = frame.f_locals
                given = map(variables.get, code.co_varnames[: code.co_argcount])
                scope = next((arg.path for arg in given if issubclass(type(arg), StepPrefix)), "")
    return scope, tuple(reversed(functions))


def _operate(function: Any, *args: Any) -> Any:
    kinds = set(map(type, args))
    if kinds <= {int} and function not in (operator.truediv, operator.pow):
        return function(*args)  # counting, such as i + 1
    if Traced in kinds or all(is_traced(arg) or is_numeric(arg) for arg in args):
        in_a_list = kinds & {list, tuple, str} and function in (operator.mul, operator.mod)
        if not in_a_list or np.ndim(unwrap(next(arg for arg in args if type(arg) is Traced))):
            return call(function, *args)
    return function(*args)


def _builtin(function: Any, *args: Any) -> Any:
    """`float(x)` and the like, which would otherwise drop what is known about a number."""
    if function is abs and len(args) == 1:
        return _operate(operator.abs, *args)
    is_cast = function in (*_NUMBERS, np.float32, np.float64) and len(args) == 1
    if is_cast and (is_traced(args[0]) or type(args[0]) in _NUMBERS):
        return call(function, *args)
    chosen = function(*args)
    if function in (max, min) and len(args) == 2 and any(map(is_traced, args)):
        name, raw = "maximum" if function is max else "minimum", unwrap(chosen)
        return wrap(record(Elementwise, name, raw, *map(node_of, args)), raw)
    return chosen


def _import(name: str, *args: Any, **kwargs: Any) -> Any:
    module = builtins.__import__(name, *args, **kwargs)
    is_ours = module in (np, math) or module.__name__ == "numpy.linalg"
    return Recording(module) if is_ours else module
