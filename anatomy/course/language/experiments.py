"""The expression functions that measure a prediction's causes, or describe a design's changes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE
from anatomy.core.intervention import Intervention
from anatomy.core.names import shortest
from anatomy.core.types import Region
from anatomy.course.files.script import ORIGINAL, is_inside
from anatomy.course.files.settings import one_of
from anatomy.course.language import indexing
from anatomy.course.language.model_functions import Scope
from anatomy.course.language.syntax import Expression
from anatomy.course.language.values import Numbers, Places, Ruler, Value, numbers
from anatomy.runtime.experiments import heads
from anatomy.runtime.experiments.effects import Effects
from anatomy.runtime.experiments.prediction import Prediction
from anatomy.runtime.experiments.sweep import Sweep
from anatomy.runtime.interventions import region_of
from anatomy.runtime.run import Run

_KINDS: dict[str, Callable[[Intervention], bool]] = {
    "zero": lambda each: each.how == "set" and not each.array.any(),
    "mean": lambda each: each.how == "mean",
    "set": lambda each: each.how == "set",
    "add": lambda each: each.how == "add",
}


def _effects(
    scope: Scope,
    word: Expression,
    *,
    minus: Expression | None = None,
    against: Expression | None = None,
    token: Expression | None = None,
) -> Effects:
    words = [_word(scope.value(each)) if each else "" for each in (word, minus)]
    run, place = scope.run, None
    if token:
        tokens = run.target_tokens or run.tokens
        ruler = Ruler(range(len(tokens)), lambda _: tokens)
        place = scope.position(token, ruler, len(tokens) - 1)
    other = _source(scope, against) if against else None
    key = run, Prediction.of(run, words[0], words[1], place), other
    if key not in scope.env.effects:
        scope.env.effects[key] = Effects(*key)
    return scope.env.effects[key]


def _source(scope: Scope, scene: Expression) -> Run:
    """As in the Effects tab, the measured run's own interventions stay out of the second one."""
    if scene.kind != "at" or scene.parts:
        raise TypeError("a scene alone")
    setup, ours = scope.setup_of(scene.text), scope.current.design.interventions
    own = tuple(each for each in setup.design.interventions if each not in ours)
    return scope.env.run(replace(setup, design=replace(setup.design, interventions=own)))


def _word(value: Value) -> str:
    if not isinstance(value, Places) or len(value.items) != 1:
        raise TypeError("one word")
    return value.items[0].text(DEFAULT_LANGUAGE)


def _charge(scope: Scope, sweep: Sweep) -> None:
    """Each place that is still to be measured counts as a pass."""
    run = sweep.run
    cells = sum(math.prod(run.shape(step)) for step in run.steps)
    scope.env.spend("nodes", len(run.steps) * len(sweep.left))
    scope.env.spend("cells", cells * sum(len(places) for _, places in sweep.left))


def _head_effects(scope: Scope, word: Expression, **options: Expression) -> Value:
    effects = _effects(scope, word, **options)
    _charge(scope, effects.sweeps["heads"])
    return numbers(effects.heads)


def _token_effects(scope: Scope, word: Expression, **options: Expression) -> Value:
    effects = _effects(scope, word, **options)
    if not effects.token_steps:
        raise ValueError("no block has a step of token vectors")
    _charge(scope, effects.sweeps["tokens"])
    longest = max(effects.token_steps, key=lambda step: scope.run.shape(step)[0])
    tokens = indexing.ruler_of(scope.env, scope.current, scope.run, longest, 0, ())
    return Numbers(effects.tokens, (Ruler(range(len(effects.tokens))), tokens))


def _direct(
    scope: Scope,
    word: Expression,
    *,
    minus: Expression | None = None,
    token: Expression | None = None,
) -> Value:
    effects, run = _effects(scope, word, minus=minus, token=token), scope.run
    if "direct" not in vars(effects):  # each step on the way is fed a 1 in every dim
        scope.env.spend("nodes", len(run.steps))
        scope.env.spend("cells", len(run.steps) * run.output.shape[-1] ** 2)
    terms = effects.direct.terms
    parts = (name.partition(" ") for name in terms)
    labels = [shortest(step, run.steps) + space + head for step, space, head in parts]
    return Numbers(np.array([*terms.values()]), (Ruler(range(len(terms)), lambda _: labels),))


def _head_scores(scope: Scope, pattern: Expression) -> Value:
    run, name = scope.run, one_of(heads.PATTERNS)(_word(scope.value(pattern)))
    scope.env.spend("cells", sum(run[step].size for step in heads.attention_steps(run)))
    return numbers(heads.score_table(run, name))


def _edits(scope: Scope) -> Value:
    now, then = scope.current.design, scope.setup_of(ORIGINAL).design
    files = ((x.preset_file, x.recipe, x.source) for x in (now, then))
    count = sum(a != b for a, b in zip(*files, strict=True))
    weights = {edit.cell for edit in set(now.weight_edits) ^ set(then.weight_edits)}
    return numbers(float(count + len(weights)), is_whole=True)


def _patches(scope: Scope, *cells: Expression, how: Expression | None = None) -> Value:
    """With no cells, also those that do not fit this text, since another scene may apply them."""
    found = [each for each in scope.current.design.interventions if each.is_on]
    if cells:
        regions = [scope.cells(each)[0] for each in cells]
        applied = ((each, _region(scope.run, each)) for each in scope.run.interventions)
        found = [each for each, region in applied if any(map(partial(is_inside, region), regions))]
    if how:
        found = list(filter(_KINDS[one_of(tuple(_KINDS))(_word(scope.value(how)))], found))
    scope.env.spend("nodes", len(scope.current.design.interventions))
    return numbers(float(len(found)), is_whole=True)


def _patched(scope: Scope, cells: Expression) -> Value:
    region, key = scope.cells(cells)
    run = scope.run
    changed = np.zeros(run.shape(region.step), bool)
    for each in run.interventions:
        if each.step == region.step:
            scope.env.spend("cells", changed.size)
            changed[tuple(span.places for span in each.spans)] = True
    return numbers(float(changed[key].sum()), is_whole=True)


def _region(run: Run, intervention: Intervention) -> Region:
    return region_of(intervention, run.shape(intervention.step))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "head_effects": _head_effects,
    "token_effects": _token_effects,
    "direct": _direct,
    "head_scores": _head_scores,
    "edits": _edits,
    "patches": _patches,
    "patched": _patched,
}
