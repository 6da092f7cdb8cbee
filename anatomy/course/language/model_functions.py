"""The expression functions that need a whole model: `each`, `generate` and `parameters`."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from anatomy.core.catalogue import DEFAULT_LANGUAGE
from anatomy.core.types import Region, Setup
from anatomy.course.language.environment import Environment
from anatomy.course.language.syntax import Expression
from anatomy.course.language.values import AxisPlace, Places, Ruler, Value, as_whole, numbers, word
from anatomy.runtime.cells import Key
from anatomy.runtime.model import Model
from anatomy.runtime.parameters import count_parameters
from anatomy.runtime.run import Run

MOST_GENERATED = 64


class Scope(Protocol):
    """What these functions ask of the interpreter, which gives them their arguments unevaluated."""

    @property
    def env(self) -> Environment: ...
    @property
    def current(self) -> Setup: ...
    @property
    def run(self) -> Run: ...
    def setup_of(self, scene: str) -> Setup: ...
    def value(self, node: Expression, setup: Setup | None = None) -> Value: ...
    def cells(self, node: Expression) -> tuple[Region, Key]: ...
    def position(self, node: Expression, ruler: Ruler, most: int) -> int: ...


def _each(scope: Scope, node: Expression) -> Value:
    env, design = scope.env, scope.current.design
    setups = [Setup(design, text) for text in scope.run.model.preset.sentences]
    found = env.joined([_as_words(scope.value(node, each), env, each) for each in setups])
    if not isinstance(found, Places):
        return found
    return Places(
        tuple({p.text(DEFAULT_LANGUAGE): replace(p, axis="") for p in found.items}.values())
    )


def _as_words(value: Value, env: Environment, setup: Setup) -> Value:
    """Renumbers tokens by vocabulary id, since their positions differ between sentences."""
    if not isinstance(value, Places):
        return value
    return Places(tuple(_by_id(place, env.run(setup)) for place in value.items))


def _by_id(place: AxisPlace, run: Run) -> AxisPlace:
    for stack, ids in run.ids.items():
        if place.number is not None and place.axis.endswith(f" {stack}.token"):
            return replace(place, number=ids[place.number])
    return place


def _generate(scope: Scope, length: Expression, seed: Expression | None = None) -> Value:
    count = min(as_whole(scope.value(length)), MOST_GENERATED)
    scope.env.spend("tokens", max(count, 1))
    setup, ran = scope.current, scope.run.model
    model = Model(ran.preset, ran.source).with_interventions(ran.interventions)
    sampling = setup.sampling if seed else replace(setup.sampling, temperature=0)
    generation = model.generate(
        model.preset.sentences[0] if setup.text is None else setup.text,
        max_tokens=count,
        seed=as_whole(scope.value(seed)) if seed else 0,
        **vars(sampling),
    )
    return word(generation.text.strip())


def _parameters(scope: Scope, /, **sizes: Expression) -> Value:
    given = {name: as_whole(scope.value(size)) for name, size in sizes.items()}
    if given:
        return numbers(float(count_parameters(**given).total), is_whole=True)
    weights = scope.run.model.preset.weights.values()
    return numbers(float(sum(math.prod(weight.shape) for weight in weights)), is_whole=True)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "each": _each,
    "generate": _generate,
    "parameters": _parameters,
}
