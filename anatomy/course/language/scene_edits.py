"""Turns a scene's `example`, `set` and `patch` lines into changes of its design."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from anatomy.core.errors import FormatError
from anatomy.core.intervention import Intervention
from anatomy.core.types import Cell, Setup, WeightEdit
from anatomy.course.files.script import HOME, ORIGINAL, Rule
from anatomy.course.language.environment import Environment
from anatomy.course.language.model_functions import Scope
from anatomy.course.language.syntax import Expression, parse_assignment
from anatomy.course.language.values import as_numbers
from anatomy.runtime.experiments import patch


def applied(env: Environment, name: str, setup: Setup, on: Callable[[Setup], Scope]) -> Setup:
    """Each kind of line reads the run that the kinds before it have made."""
    scene = env.script.scenes[HOME if name == ORIGINAL else name]
    if scene.preset is None and not env.can_run(setup):  # it is read again once the model is open
        return setup
    if scene.example is not None:
        setup = env.with_example(scene.example, setup)
    with np.errstate(all="ignore"):
        edits = {(edit.cell, edit.places): edit for edit in setup.design.weight_edits}
        for edit in (_weight_edit(rule, on(setup)) for rule in scene.sets):
            edits[edit.cell, None] = edit
        setup = replace(setup, design=replace(setup.design, weight_edits=tuple(edits.values())))
        added = [_intervention(rule, on(setup)) for rule in scene.patches]
    kept = setup.design.interventions
    if name == HOME:  # the model that a lesson was written on may hold these very lines already
        kept = tuple(old for old in kept if _target(old) not in map(_target, added))
    return replace(setup, design=replace(setup.design, interventions=(*kept, *added)))


def _target(intervention: Intervention) -> object:
    return intervention.step, intervention.spans, intervention.how


def _weight_edit(rule: Rule, scope: Scope) -> WeightEdit:
    cells, sign, given = parse_assignment(rule.text)
    if sign == "=":
        (region, key), value = scope.cells(cells), as_numbers(scope.value(given)).array
        is_cell = all(isinstance(at, int) for at in key) and not value.ndim
        if is_cell and region.step in scope.run.model.preset.weights and np.isfinite(value):
            return WeightEdit(Cell(region.step, region.start), float(value))
    raise FormatError("course.error.set")


def _intervention(rule: Rule, scope: Scope) -> Intervention:
    cells, sign, given = parse_assignment(rule.text)
    is_scene, is_mean = given.kind == "at" and not given.parts, given == Expression("name", "mean")
    if not sign or (sign == "+=" and (is_scene or is_mean)):
        raise FormatError("course.error.patch")
    region, key = scope.cells(cells)
    value: patch.Value = "mean"
    if is_scene:
        value = scope.env.run(scope.setup_of(given.text))
    elif not is_mean:
        array = as_numbers(scope.value(given)).array
        value = patch.Add(array) if sign == "+=" else array
    made = patch.intervention(scope.run, region.step, key, value)
    scope.env.spend("cells", made.array.size)
    return made
