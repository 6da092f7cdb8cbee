"""Interprets a lesson's expressions on the runs of its scenes."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from anatomy.course.functions import FUNCTIONS
from anatomy.course.script import HOME, ORIGINAL, Read, Rule
from anatomy.course.syntax import Node, parse
from anatomy.course.values import (
    Numbers,
    Place,
    Places,
    Ruler,
    Value,
    as_numbers,
    as_places,
    as_whole,
    numbers,
    printed,
    word,
)
from anatomy.course.world import World
from anatomy.errors import CodeError, FormatError, StepError
from anatomy.names import resolve
from anatomy.parameters import count_parameters
from anatomy.run import Run
from anatomy.views import Design, Index, Region, Setup, WeightEdit

DEEPEST = 80
MOST_GENERATED = 64


@dataclass(frozen=True)
class Scope:
    """Where an expression is evaluated, and the cells that it has read so far."""

    world: World
    scene: str
    reads: list[Read] = field(default_factory=list)
    depth: int = 0
    setup: Setup | None = None  # in place of the scene's own

    @property
    def current(self) -> Setup:
        return self.setup or setup_of(self.world, self.scene)

    @property
    def run(self) -> Run:
        return self.world.run(self.current)


def evaluate(world: World, source: str, scene: str) -> tuple[Value, list[Read]]:
    scope = Scope(world, scene)
    with np.errstate(all="ignore"):
        return _value(parse(source), scope), scope.reads


def setup_of(world: World, name: str) -> Setup:
    if name == world.home:
        return world.base
    if name not in world.setups:
        setup = world.unedited(name, partial(setup_of, world))
        world.setups[name] = setup  # what the scene's own `set` lines read
        try:
            world.setups[name] = _edited(world, name, setup)
        except Exception:
            del world.setups[name]
            raise
    return world.setups[name]


def _edited(world: World, name: str, setup: Setup) -> Setup:
    scene = world.script.scenes[HOME if name == ORIGINAL else name]
    if scene.example is not None:
        try:
            setup = _with_example(scene.example, setup, world)
        except CodeError:  # the reader has rewritten the lines that it changes
            plain = Design(setup.design.preset, setup.design.preset_file)
            setup = _with_example(scene.example, replace(setup, design=plain), world)
    edits = {edit.cell: edit for edit in setup.design.weight_edits}
    for rule in scene.sets:
        edit = _weight_edit(rule, Scope(world, name, setup=setup))
        edits[edit.cell] = edit
    return replace(setup, design=replace(setup.design, weight_edits=tuple(edits.values())))


def _with_example(name: str, setup: Setup, world: World) -> Setup:
    from anatomy import examples  # few lessons need it

    design, model = setup.design, world.run(setup).model
    before = model.source, design.recipe or model.preset.recipe
    source, recipe = examples.apply(examples.find(name), *before)
    design = replace(
        design,
        source=design.source if source == before[0] else source,
        recipe=design.recipe if recipe == before[1] else recipe,
    )
    return replace(setup, design=design)


def _weight_edit(rule: Rule, scope: Scope) -> WeightEdit:
    node = parse(re.sub(r"\]\s*[=＝]", "] ==", rule.text, count=1))
    if node.text != "==" or not is_cells(node.parts[0], scope.world):
        raise FormatError("course.error.set")
    value = as_numbers(_value(node.parts[1], scope)).array
    _value(node.parts[0], scope)
    cell = scope.reads[-1].cell
    if cell is None or cell.step in scope.run.steps or value.ndim or not np.isfinite(value):
        raise FormatError("course.error.set")
    return WeightEdit(cell, float(value))


def is_cells(node: Node, world: World) -> bool:
    """Whether an expression is just cells of a run: then they are the last that it reads."""
    for _ in range(DEEPEST):
        rule = world.rule(node.text) if node.kind == "name" else None
        if node.kind == "at" and node.parts:
            node = node.parts[0]
        elif rule is not None and rule not in world.script.picks:
            node = parse(rule.text)
        else:
            return _is_array(node.parts[0] if node.kind == "index" else node, world)
    return False


def _is_array(node: Node, world: World) -> bool:
    return node.kind == "name" and world.rule(node.text) is None


def _value(node: Node, scope: Scope) -> Value:
    if scope.depth > DEEPEST:
        raise FormatError("course.error.deep")
    if node.kind not in _KINDS:
        raise FormatError("course.error.misplaced")
    scope.world.spend("nodes")
    deeper = Scope(scope.world, scope.scene, scope.reads, scope.depth + 1, scope.setup)
    return _KINDS[node.kind](node, deeper)


def _name(node: Node, scope: Scope) -> Value:
    world, rule = scope.world, scope.world.rule(node.text)
    if rule is None:
        return _cells(node.text, (), node.text, scope)
    if rule in world.script.picks:
        place = world.script.picks.index(rule)
        if place >= len(world.script.chosen):
            raise FormatError("course.error.pick", name=rule.name)
        return Places((options(rule, scope)[world.script.chosen[place]],))
    value, reads = _remembered(rule, scope)
    scope.reads.extend(replace(read, scene=read.scene or scope.scene) for read in reads)
    return value


def options(pick: Rule, scope: Scope) -> tuple[Place, ...]:
    """Taken from the unedited model, so that a student's edit cannot change the task."""
    return as_places(_remembered(pick, replace(scope, scene=ORIGINAL, setup=None))[0]).items


def _remembered(rule: Rule, scope: Scope) -> tuple[Value, list[Read]]:
    key = (rule.name, scope.current)
    if key not in scope.world.named:
        # Scenes with equal setups share an entry, so its own reads name no scene.
        inner = replace(scope, scene="", setup=scope.current, reads=[])
        value = _value(parse(rule.text), inner)
        last_first = dict.fromkeys(reversed(inner.reads))
        scope.world.named[key] = value, list(last_first)[::-1]
    return scope.world.named[key]


def _at(node: Node, scope: Scope) -> Value:
    if not node.parts:
        raise FormatError("course.error.misplaced")
    return _value(node.parts[0], replace(scope, scene=node.text, setup=None))


def _list(node: Node, scope: Scope) -> Value:
    items = [_value(part, scope) for part in node.parts]
    if not items or any(isinstance(item, Places) for item in items):
        return Places(tuple(place for item in items for place in as_places(item).items))
    return _joined(items, scope)


def _joined(items: list[Value], scope: Scope) -> Numbers:
    given = [as_numbers(item) for item in items]
    scope.world.spend("cells", sum(each.array.size for each in given))
    joined = np.concatenate([each.array.ravel() for each in given])
    return numbers(joined, is_whole=all(each.is_whole for each in given))


def _index(node: Node, scope: Scope) -> Value:
    whole, *indices = node.parts
    if _is_array(whole, scope.world):
        return _cells(whole.text, tuple(indices), node.text, scope)
    given = as_numbers(_value(whole, scope))
    return _select(given, lambda axis, _: given.rulers[axis], tuple(indices), scope)[0]


def _cells(name: str, indices: tuple[Node, ...], source: str, scope: Scope) -> Numbers:
    run, preset = scope.run, scope.current.design.preset
    name = resolve(name, [*run.steps, *run.model.preset.weights])
    array = run[name]

    def ruler(axis: int, lead: Index) -> Ruler:
        key = (run, name, axis, lead)
        if key not in scope.world.rulers:
            labels = cache(lambda lang: run.labels(name, axis, lang, lead))
            whose = cache(lambda: f"{preset} {run.tokens} {run.axes(name)[axis].meaning}")
            scope.world.rulers[key] = Ruler(range(array.shape[axis]), labels, whose)
        return scope.world.rulers[key]

    value, box = _select(Numbers(array, ()), ruler, indices, scope)
    region = Region(name, tuple(r.start for r in box), tuple(r.stop for r in box))
    text = "" if value.array.ndim else printed(value, "en")
    scope.reads.append(Read(scope.scene, region, source, text))
    return value


def _select(
    given: Numbers, ruler: Callable[[int, Index], Ruler], indices: tuple[Node, ...], scope: Scope
) -> tuple[Numbers, list[range]]:
    shape = given.array.shape
    if indices and len(indices) != len(shape):
        raise StepError("course.error.axes", given=len(indices), shape=list(shape))
    box: list[range] = []
    kept: list[Ruler] = []
    taken: list[int | slice] = []
    for axis, size in enumerate(shape):
        # A column's label depends on its head, which is unknown (-1) if several are taken.
        lead = tuple(side.start if len(side) == 1 else -1 for side in box[: max(len(shape) - 2, 0)])
        along = ruler(axis, lead)
        if indices and indices[axis].kind != "range":
            at = _position(indices[axis], along, size - 1, scope)
            box.append(range(at, at + 1))
            taken.append(at)
            continue
        ends = indices[axis].parts if indices else (Node("word"), Node("word"))
        start, stop = (
            default if end == Node("word") else _position(end, along, size, scope)
            for end, default in zip(ends, (0, size), strict=True)
        )
        if start >= stop:
            raise StepError("course.error.no_cells")
        box.append(range(start, stop))
        taken.append(slice(start, stop))
        kept.append(replace(along, numbers=along.numbers[start:stop]))
    return Numbers(np.asarray(given.array[tuple(taken)]), tuple(kept), given.is_whole), box


def _position(node: Node, ruler: Ruler, most: int, scope: Scope) -> int:
    # What an index reads is not what the expression is about.
    inner = replace(scope, reads=[])
    value = word(node.text) if _is_array(node, scope.world) else _value(node, inner)
    size = len(ruler.numbers)
    if isinstance(value, Places) and len(value.items) == 1:
        scope.world.spend("cells", 10 * size)
        return ruler.position(value.items[0])
    index = as_whole(value)
    if not -size <= index <= most:
        raise StepError("course.error.index", index=index, size=size)
    return index + size if index < 0 else index


def _call(node: Node, scope: Scope) -> Value:
    if node.text not in FUNCTIONS and node.text not in _OF_THE_MODEL:
        raise FormatError("course.error.function", name=node.text)
    try:
        if node.text in _OF_THE_MODEL:
            return _OF_THE_MODEL[node.text](scope, *node.parts)
        values = [_value(part, scope) for part in node.parts]
        result = FUNCTIONS[node.text](*values)
    except (TypeError, ValueError, OverflowError) as error:
        raise FormatError("course.error.arguments", name=node.text) from error
    scope.world.spend("cells", sum(_cost(value) for value in (*values, result)))
    return result


def _cost(value: Value) -> int:
    return value.array.size if isinstance(value, Numbers) else 50 * len(value.items) ** 2


def _chain(node: Node, scope: Scope) -> Value:
    first, *rest = node.parts
    return _call(
        Node("call", "and", (first, replace(node, parts=tuple(rest)))) if rest else first, scope
    )


def _each(scope: Scope, node: Node) -> Value:
    design = scope.current.design
    values = [
        _value(node, replace(scope, setup=Setup(design, text), reads=[]))
        for text in scope.run.model.preset.sentences
    ]
    if not any(isinstance(value, Places) for value in values):
        return _joined(values, scope)
    places = (place for value in values for place in as_places(value).items)
    return Places(tuple({place.text("en"): replace(place, axis="") for place in places}.values()))


def _generate(scope: Scope, length: Node, seed: Node | None = None) -> Value:
    count = min(as_whole(_value(length, scope)), MOST_GENERATED)
    scope.world.spend("tokens", max(count, 1))
    model, setup = scope.run.model, scope.current
    sampling = setup.sampling if seed else replace(setup.sampling, temperature=0)
    generation = model.generate(
        model.preset.sentences[0] if setup.text is None else setup.text,
        max_tokens=count,
        seed=as_whole(_value(seed, scope)) if seed else 0,
        **vars(sampling),
    )
    return word(generation.text.strip())


def _parameters(scope: Scope, *sizes: Node) -> Value:
    if any(size.kind != "keyword" for size in sizes):
        raise TypeError("sizes are given by name")
    given = {size.text: as_whole(_value(size.parts[0], scope)) for size in sizes}
    if given:
        return numbers(float(count_parameters(**given).total), is_whole=True)  # type: ignore[arg-type]
    weights = scope.run.model.preset.weights.values()
    return numbers(float(sum(math.prod(weight.shape) for weight in weights)), is_whole=True)


_OF_THE_MODEL: dict[str, Callable[..., Value]] = {
    "each": _each,
    "generate": _generate,
    "parameters": _parameters,
}
_KINDS: dict[str, Callable[[Node, Scope], Value]] = {
    "number": lambda node, _: numbers(float(node.text), is_whole=node.text.isdecimal()),
    "word": lambda node, _: word(node.text),
    "name": _name,
    "list": _list,
    "call": _call,
    "index": _index,
    "at": _at,
    "chain": _chain,
}
