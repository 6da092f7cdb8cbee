"""Runs a model's source on its weights: plainly, traced, or both to check one by the other."""

import contextlib
import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import FunctionType
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from anatomy import guard, model
from anatomy.core.errors import CodeError
from anatomy.core.intervention import Intervention
from anatomy.core.types import Cell, Sampling, Stack
from anatomy.guard.isolation import Printed
from anatomy.numerics import incremental, matmul, replay
from anatomy.presets.preset import Preset
from anatomy.runtime import loss
from anatomy.runtime.interventions import Context
from anatomy.runtime.weight_groups import Group, arrange
from anatomy.trace.nodes import Constant, Input, Node, Step, Weight
from anatomy.trace.record import Change, Plain, Tracing, is_close
from anatomy.trace.source import FILENAME, prepare
from anatomy.trace.values import Traced, node_of, unwrap

T = TypeVar("T")
Ids = Mapping[Stack, Sequence[int]]
Call = Callable[..., Any]  # from the name of one of the model's functions and its arguments
Share = Callable[[np.ndarray], Any]  # from a weight to what the program may read in its place

# Up to this many weights, a whole pass takes no time, and edited code gets a copy to write to.
LARGE = 4_000_000
_PRODUCTS_PER_SECOND = 1e8  # a slow device; a large model's deadline grows by this measure
_DEFAULT = Sampling()


class Results(NamedTuple):
    """What the model's `forward` returned. A result that was not traced is a node with no args."""

    vectors: Node
    logits: Node | None

    @staticmethod
    def of(vectors: Any, logits: Any) -> "Results":
        def node(x: Any) -> Node:
            return x.node if type(x) is Traced else Node.of("", np.asarray(x))

        return Results(node(vectors), None if logits is None else node(logits))


@dataclass(frozen=True)
class Recorded:
    """The steps and results of one pass."""

    steps: Mapping[str, Step]
    weights: Mapping[str, Node]
    results: Results
    next_probs: np.ndarray | None
    logits: Traced | None = None  # what `next_token` was given
    printed: str = ""
    sampling: Sampling = _DEFAULT
    loss_name: str = ""  # only where the pass was asked for the loss
    is_replayable: bool = True  # other values in a step would take the same path to the results

    @property
    def loss(self) -> Step:
        return self.steps[self.loss_name]


class Executable:
    """A preset with the source that runs it. `continues` lets a pass extend the one before."""

    def __init__(
        self, preset: Preset, source: str | None = None, edited_cells: frozenset[Cell] = frozenset()
    ) -> None:
        self.preset, self.edited_cells = preset, edited_cells
        self.source = preset.source if source is None else source
        self.is_edited = self.source != preset.source
        self.axes_memo: dict[object, Any] = {}  # shipped code's axes mean the same in every run
        self._program = prepare(self.source, self.is_edited)
        self._size = sum(array.size for array in preset.weights.values())
        self._log = incremental.Log()
        self.interventions: tuple[Intervention, ...] = ()

    def with_interventions(self, more: Sequence[Intervention]) -> Self:
        """The same model with these too. A pass skips any that does not fit its text or code."""
        return self._under((*self.interventions, *more))

    @property
    def unpatched(self) -> Self:
        return self._under(())

    def _under(self, interventions: tuple[Intervention, ...]) -> Self:
        if interventions == self.interventions:
            return self
        model = copy.copy(self)
        vars(model).pop("with_loss", None)
        model.interventions, model._log = interventions, incremental.Log()
        return model

    def group(self, path: str, blocks: int | None = None) -> Group:
        """A group of weights to pass to `call`, cut to its first `blocks` blocks if given."""
        group = self._groups(Plain(self._program), np.asarray)[path]
        group.blocks = group.blocks[:blocks]
        return group

    def call(self, function: str, *args: Any) -> Any:
        """Calls one of the model's own functions, untraced."""
        plain = Plain(self._program, keep=False)
        args = tuple(arg.copy() if type(arg) is np.ndarray else arg for arg in args)
        with self._watch(plain, {}):
            return plain.run(lambda _: _function(plain, function)(*args))

    def traced(self, path: str, x: Node, program: Callable[[Call, Group, Any], Any]) -> Node:
        """Traces `program`, which is given what `call` is, the decoder's weights without any
        blocks, and `x`. Steps that it makes are named under `path`."""
        traced = Tracing(self._program)

        def call(function: str, *args: Any) -> Any:
            return _function(traced, function)(*args)

        def drive(_: Plain) -> Node:
            weights = self._groups(traced, np.asarray)["decoder"]
            weights.blocks, weights.path = [], path
            return node_of(program(call, weights, Traced(x, x.cells)))

        with self._watch(traced, {}):
            result: Node = traced.run(drive)
        return result

    @cached_property
    def with_loss(self) -> "Executable":
        """The same model under code that has a loss function."""
        model = Executable(self.preset, loss.with_loss(self.source), self.edited_cells)
        return model.with_interventions(self.interventions)

    def record_loss(
        self,
        ids: Ids,
        targets: Sequence[int] | None = None,
        rows: Sequence[int] | None = None,
        sampling: Sampling = _DEFAULT,
    ) -> Recorded:
        """A pass that has the loss's steps too. By default the targets are the next tokens."""
        wanted = loss.next_tokens(ids) if targets is None else loss.Targets(targets, rows)
        return self.with_loss._record(ids, sampling, False, wanted)

    def plain_loss(self, ids: Ids, changes: Mapping[str, Change]) -> float:
        """The next-token loss of an untraced pass in which some steps or weights are changed."""
        model = self.with_loss
        plain = Plain(model._program)
        plain.changes |= changes
        drive = partial(model._forward, ids, _DEFAULT, np.asarray, targets=loss.next_tokens(ids))
        with model._watch(plain, ids):
            plain.run(drive)
        return float(plain.steps[plain.result].value)

    def plain_results(self, ids: Ids) -> Results:
        plain = Plain(self._program, keep=False)
        with self._watch(plain, ids):
            return Results.of(*plain.run(partial(self._forward, ids, _DEFAULT, np.asarray))[:2])

    def _record(
        self, ids: Ids, sampling: Sampling, continues: bool, targets: loss.Targets | None = None
    ) -> Recorded:
        forward = partial(self._forward, ids, sampling, targets=targets)

        def shipped(share: Share) -> Recorded:
            traced = Tracing(self._program)
            output, logits, chances = traced.run(partial(forward, share))
            results = (
                Results.of(output, logits),
                unwrap(chances),
                None if chances is None else logits,
            )
            return Recorded(
                traced.steps, self._weights(traced), *results, "", sampling, traced.result
            )

        if not self.is_edited:
            return shipped(np.asarray) if targets else self._incrementally(shipped, continues)
        drive = partial(forward, np.asarray)
        plain = Plain(self._program)
        with self._watch(plain, ids) as printed:
            output, logits, chances = plain.run(drive)
        results = truth = Results.of(output, logits)
        traced = Tracing(self._program, plain.steps)
        # Whatever stops the tracer costs only explanations: the numbers are the plain run's.
        with contextlib.suppress(CodeError), self._watch(traced, ids):
            results = _checked(Results.of(*traced.run(drive)[:2]), truth)
        steps, weights = traced.all_steps(), self._weights(traced)
        is_whole = results is not truth and not any(step.doubt for step in steps.values())
        facts = printed.text, sampling, plain.result, is_whole and traced.saw_everything
        return Recorded(steps, weights, results, chances, None, *facts)

    def _resample(self, ids: Ids, before: Recorded, logits: Traced, sampling: Sampling) -> Recorded:
        traced = Tracing(self._program)
        traced.replacements = Context(self.preset, ids).replacements(self.interventions)
        traced.steps = {
            name: step for name, step in before.steps.items() if "next_token" not in step.functions
        }
        chances = traced.run(lambda _: _next_token(traced, logits, sampling))
        return replace(before, steps=traced.steps, next_probs=unwrap(chances), sampling=sampling)

    def _chances(self, ids: Ids, sampling: Sampling, continues: bool) -> np.ndarray:
        def passed(share: Share) -> Any:
            plain = Plain(self._program, keep=False)
            with self._watch(plain, ids):
                return plain.run(partial(self._forward, ids, sampling, share))

        if self.is_edited or self.interventions or self._size <= LARGE:
            return self._incrementally(lambda share: np.asarray(passed(share)[2]), continues)
        row, self._log = replay.last_row(lambda share: passed(share)[1], self._take_log(continues))
        last = Plain(self._program, keep=False)
        return np.asarray(last.run(lambda _: _next_token(last, row[None], sampling)))

    def _incrementally(self, program: Callable[[Share], T], continues: bool) -> T:
        if self._size <= LARGE or self.preset.family == "encoder":
            return program(np.asarray)
        result, self._log = incremental.run(program, self._take_log(continues))
        return result

    def _take_log(self, continues: bool) -> incremental.Log:
        """A pass that is interrupted leaves no log behind."""
        before, self._log = self._log, incremental.Log()
        return before if continues else incremental.Log()

    @contextlib.contextmanager
    def _watch(self, run: Plain, ids: Ids) -> Iterator[Printed]:
        if not self.is_edited:
            yield Printed()
            return
        tokens = sum(map(len, ids.values())) or self.preset.max_tokens
        seconds = guard.SECONDS + math.floor(self._size * tokens / _PRODUCTS_PER_SECOND)
        shipped = self.preset.source
        watched = guard.watch(self.source, FILENAME, run.namespace, seconds, shipped)
        with matmul.reusing(), watched as printed:
            yield printed

    def _groups(self, run: Plain, share: Share) -> dict[str, Group]:
        def give(name: str, array: np.ndarray) -> Any:
            if type(run) is Plain and self.is_edited and self._size <= LARGE:
                return run.given(Weight, name, array.copy(order="K"))
            array.setflags(write=False)
            return run.given(Weight, name, share(array))

        settings = {key: run.given(Constant, key, n) for key, n in self.preset.settings.items()}
        return arrange(self.preset.weights, settings, give)

    def _weights(self, traced: Tracing) -> dict[str, Node]:
        """The weights' nodes, even where the traced run failed before it was given any."""
        return {
            name: traced.leaves.get(name) or Weight.of(name, array)
            for name, array in self.preset.weights.items()
        }

    def _forward(
        self,
        ids: Ids,
        sampling: Sampling,
        share: Share,
        run: Plain,
        targets: loss.Targets | None = None,
    ) -> tuple[Any, Any, Any]:
        """The last vectors, any logits, and a decoder's chances for the next token."""
        run.replacements = Context(self.preset, ids).replacements(self.interventions)
        given = {stack: run.given(Input, f"{stack}.ids", np.array(ids[stack])) for stack in ids}
        code = run.namespace
        code |= {name: _function(run, name) for name in ("encoder", "decoder", "unembed")}
        # A file that has only those three is run as the Transformer runs them.
        forward = code.get("forward") or FunctionType(model.forward.__code__, code)
        groups = self._groups(run, share)
        match forward(given, groups):
            case vectors, logits:
                if "decoder" in ids:
                    _array("forward", logits)
                elif not isinstance(unwrap(logits), np.ndarray):
                    logits = None
                if targets:
                    loss.add_loss(run, targets, _array("forward", vectors), logits, groups)
                chances = _next_token(run, logits, sampling) if "decoder" in ids else None
                return _array("forward", vectors), logits, chances
        raise CodeError("error.code_forward", file=FILENAME)


def _checked(traced: Results, plain: Results) -> Results:
    pairs = zip(traced, plain, strict=True)
    is_same = all(a is b or (a and b and is_close(a.cells, b.cells)) for a, b in pairs)
    return traced if is_same else plain


def _next_token(run: Plain, logits: Any, sampling: Sampling) -> Any:
    run.scope = "decoder"  # it is given no weights to name its steps after
    knobs = [run.given(Constant, name, value) for name, value in vars(sampling).items()]
    return _function(run, "next_token")(logits, *knobs)


def _function(run: Plain, name: str) -> Callable[..., Any]:
    """One of the functions that a run calls. When called, it must be there and give an array."""
    function = run.namespace.get(name)

    def checked(*args: Any, **kwargs: Any) -> Any:
        if not callable(function):
            raise CodeError("error.code_missing", file=FILENAME, name=name)
        return _array(name, function(*args, **kwargs))

    return checked


def _array(name: str, result: Any) -> Any:
    if not isinstance(unwrap(result), np.ndarray):
        kind = type(unwrap(result)).__name__
        raise CodeError("error.code_result", file=FILENAME, name=name, kind=kind)
    return result
