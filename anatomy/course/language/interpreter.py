"""Interprets a lesson's expressions on the runs of its scenes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE
from anatomy.core.errors import FormatError
from anatomy.core.types import Region, Setup
from anatomy.course.files.script import ORIGINAL, CellsRead, Rule
from anatomy.course.language import experiments, indexing, model_functions, scene_edits
from anatomy.course.language.environment import Environment
from anatomy.course.language.functions import FUNCTIONS
from anatomy.course.language.syntax import Expression, parse
from anatomy.course.language.values import (
    AxisPlace,
    Numbers,
    Places,
    Ruler,
    Value,
    as_numbers,
    as_places,
    numbers,
    printed,
    word,
)
from anatomy.runtime.cells import Key
from anatomy.runtime.run import Run

DEEPEST = 80

_OF_MODEL = model_functions.FUNCTIONS | experiments.FUNCTIONS


@dataclass(frozen=True)
class Evaluation:
    """The state of one expression's evaluation: its scene, depth and the cells read so far."""

    env: Environment
    scene: str
    reads: list[CellsRead] = field(default_factory=list)
    depth: int = 0
    setup: Setup | None = None  # in place of the scene's own

    @property
    def current(self) -> Setup:
        return self.setup or setup_of(self.env, self.scene)

    @property
    def run(self) -> Run:
        return self.env.run(self.current)

    def setup_of(self, scene: str) -> Setup:
        return setup_of(self.env, scene)

    def value(self, node: Expression, setup: Setup | None = None) -> Value:
        """On another setup, what it reads is not recorded."""
        return _value(node, replace(self, setup=setup, reads=[]) if setup else self)

    def cells(self, node: Expression) -> tuple[Region, Key]:
        """The cells that a step's name and its first indices stand for."""
        if node.kind == "name" and (rule := self.env.rule(node.text)) and is_cells(node, self.env):
            return self.cells(parse(rule.text))
        whole, *indices = node.parts if node.kind == "index" else (node,)
        if not _is_array(whole, self.env):
            raise FormatError("course.error.not_cells")
        return indexing.of_first_axes(self.env, self.current, whole.text, indices, self.position)

    def position(self, node: Expression, ruler: Ruler, most: int) -> int:
        # What an index reads is not what the expression is about.
        inner = replace(self, reads=[])
        value = word(node.text) if _is_array(node, self.env) else _value(node, inner)
        return indexing.position(self.env, value, ruler, most)


def evaluate(env: Environment, source: str, scene: str) -> tuple[Value, list[CellsRead]]:
    scope = Evaluation(env, scene)
    with np.errstate(all="ignore"):
        return _value(parse(source), scope), scope.reads


def setup_of(env: Environment, name: str) -> Setup:
    if name == env.home:
        return env.base
    if name not in env.setups and name == ORIGINAL and env.home:
        # No scene that its own lines read may follow the page.
        env.setups[name] = setup_of(replace(env, home="", setups={}), name)
    if name not in env.setups:
        setup = env.unedited(name, partial(setup_of, env))
        env.setups[name] = setup  # what the scene's own lines read
        try:
            env.setups[name] = scene_edits.applied(env, name, setup, partial(_scope, env, name))
        except Exception:
            del env.setups[name]
            raise
    return env.setups[name]


def _scope(env: Environment, scene: str, setup: Setup) -> Evaluation:
    return Evaluation(env, scene, setup=setup)


def is_cells(node: Expression, env: Environment) -> bool:
    """Whether an expression is just cells of a run: then they are the last that it reads."""
    for _ in range(DEEPEST):
        rule = env.rule(node.text) if node.kind == "name" else None
        if node.kind == "at" and node.parts:
            node = node.parts[0]
        elif rule is not None and rule not in env.script.picks:
            node = parse(rule.text)
        else:
            return _is_array(node.parts[0] if node.kind == "index" else node, env)
    return False


def _is_array(node: Expression, env: Environment) -> bool:
    return node.kind == "name" and env.rule(node.text) is None


def _value(node: Expression, scope: Evaluation) -> Value:
    if scope.depth > DEEPEST:
        raise FormatError("course.error.deep")
    if node.kind not in _KINDS:
        raise FormatError("course.error.misplaced")
    scope.env.spend("nodes")
    deeper = Evaluation(scope.env, scope.scene, scope.reads, scope.depth + 1, scope.setup)
    return _KINDS[node.kind](node, deeper)


def _name(node: Expression, scope: Evaluation) -> Value:
    env, rule = scope.env, scope.env.rule(node.text)
    if rule is None:
        return _cells(node.text, (), node.text, scope)
    if rule in env.script.picks:
        place = env.script.picks.index(rule)
        if place >= len(env.script.chosen):
            raise FormatError("course.error.pick", name=rule.name)
        return Places((options(rule, scope)[env.script.chosen[place]],))
    value, reads = _remembered(rule, scope)
    scope.reads.extend(replace(read, scene=read.scene or scope.scene) for read in reads)
    return value


def options(pick: Rule, scope: Evaluation) -> tuple[AxisPlace, ...]:
    """A pick's options, from the unedited model so that an edit cannot change the task."""
    return as_places(_remembered(pick, replace(scope, scene=ORIGINAL, setup=None))[0]).items


def _remembered(rule: Rule, scope: Evaluation) -> tuple[Value, list[CellsRead]]:
    key = (rule.name, scope.current)
    if key not in scope.env.named:
        # Scenes with equal setups share an entry, so its own reads name no scene.
        inner = replace(scope, scene="", setup=scope.current, reads=[])
        value = _value(parse(rule.text), inner)
        last_first = dict.fromkeys(reversed(inner.reads))
        scope.env.named[key] = value, list(last_first)[::-1]
    return scope.env.named[key]


def _at(node: Expression, scope: Evaluation) -> Value:
    if not node.parts:
        raise FormatError("course.error.misplaced")
    return _value(node.parts[0], replace(scope, scene=node.text, setup=None))


def _list(node: Expression, scope: Evaluation) -> Value:
    return scope.env.joined([_value(part, scope) for part in node.parts])


def _index(node: Expression, scope: Evaluation) -> Value:
    whole, *indices = node.parts
    if _is_array(whole, scope.env):
        return _cells(whole.text, indices, node.text, scope)
    given = as_numbers(_value(whole, scope))
    return indexing.of_numbers(given, indices, scope.position)


def _cells(name: str, indices: Sequence[Expression], source: str, scope: Evaluation) -> Numbers:
    value, region = indexing.of_run(scope.env, scope.current, name, indices, scope.position)
    text = "" if value.array.ndim else printed(value, DEFAULT_LANGUAGE)
    scope.reads.append(CellsRead(scope.scene, region, source, text))
    return value


def _call(node: Expression, scope: Evaluation) -> Value:
    if node.text not in FUNCTIONS and node.text not in _OF_MODEL:
        raise FormatError("course.error.function", name=node.text)
    try:
        if node.text in _OF_MODEL:
            plain = [part for part in node.parts if part.kind != "keyword"]
            named = {part.text: part.parts[0] for part in node.parts if part.kind == "keyword"}
            return _OF_MODEL[node.text](scope, *plain, **named)
        values = [_value(part, scope) for part in node.parts]
        result = FUNCTIONS[node.text](*values)
    except (TypeError, ValueError, OverflowError) as error:
        raise FormatError("course.error.arguments", name=node.text) from error
    scope.env.spend("cells", sum(_cost(value) for value in (*values, result)))
    return result


def _cost(value: Value) -> int:
    return value.array.size if isinstance(value, Numbers) else 50 * len(value.items) ** 2


def _chain(node: Expression, scope: Evaluation) -> Value:
    first, *rest = node.parts
    return _call(
        Expression("call", "and", (first, replace(node, parts=tuple(rest)))) if rest else first,
        scope,
    )


_KINDS: dict[str, Callable[[Expression, Evaluation], Value]] = {
    "number": lambda node, _: numbers(float(node.text), is_whole=node.text.isdecimal()),
    "word": lambda node, _: word(node.text),
    "name": _name,
    "list": _list,
    "call": _call,
    "index": _index,
    "at": _at,
    "chain": _chain,
}
