"""Keeps the last few models and runs, so that every request can name its whole setup."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from anatomy.core.errors import PresetError
from anatomy.core.intervention import check_interventions
from anatomy.core.types import Design, Setup
from anatomy.presets import library, places
from anatomy.presets.preset import Preset
from anatomy.runtime.model import Model
from anatomy.runtime.run import Run

T = TypeVar("T")

_KEPT_RUNS = 6
_KEPT_CHECKPOINT_RUNS = 2  # what is on screen and a baseline; each holds tens of megabytes
_LONG_RUN = 64  # tokens: such a run holds hundreds, and makes way for its model's next

_runs: dict[Setup, Run] = {}  # the most recently used is last
_checkpoints: dict[str, Preset] = {}  # at most one
_kept: dict[str, tuple[object, Any]] = {}


def kept(name: str, key: object, make: Callable[[], T]) -> T:
    """The last thing made under a name, while its key is the same. It may hold runs."""
    if name not in _kept or _kept[name][0] != key:
        _kept.pop(name, None)
        _kept[name] = key, make()
    value: T = _kept[name][1]
    return value


def forget() -> None:
    _kept.clear()
    _runs.clear()
    _checkpoints.clear()
    model_of.cache_clear()
    gc.collect()


def _checkpoint(name: str) -> Preset:
    from anatomy.checkpoints import load_checkpoint

    if name not in _checkpoints:
        forget()  # before the next one is read: two would not fit in a browser
        _checkpoints[name] = load_checkpoint(name)
    return _checkpoints[name]


@lru_cache(maxsize=4)
def _preset(name: str, file: str | None, recipe: str | None) -> Preset:
    if recipe is not None:
        return library.from_recipe(recipe)
    if file is not None:
        return library.from_json(file)
    if name not in library.names():  # a name from an address is never taken for a path
        raise PresetError("error.preset.unknown", name=name[:200], known=", ".join(library.names()))
    return library.load_preset(name)


def preset_of(design: Design) -> Preset:
    """The design's preset, before any weight edits."""
    if design.is_checkpoint:
        return _checkpoint(design.preset)
    return _preset(design.preset, design.preset_file, design.recipe)


@lru_cache(maxsize=4)
def model_of(design: Design) -> Model:
    if design.interventions:
        check_interventions(design.interventions)
        return model_of(replace(design, interventions=())).with_interventions(design.interventions)
    preset = preset_of(design)
    return Model(preset, design.source).with_weights(places.applicable(preset, design.weight_edits))


def text_of(setup: Setup) -> str:
    preset = model_of(setup.design).preset
    if setup.text is not None:
        return setup.text
    return next(iter(preset.sentences), "") or " ".join(preset.input_tokenizer.vocabulary[:3])


def run_of(setup: Setup) -> Run:
    setup = replace(setup, text=text_of(setup))
    run = _runs.pop(setup, None) or _new_run(setup)
    _runs[setup] = run
    return run


def _new_run(setup: Setup) -> Run:
    model = model_of(setup.design)
    alike = (run for old, run in _runs.items() if replace(old, sampling=setup.sampling) == setup)
    earlier = next(alike, None)
    room = _KEPT_CHECKPOINT_RUNS if setup.design.is_checkpoint else _KEPT_RUNS
    for old in list(_runs)[: max(0, len(_runs) + 1 - room)]:
        del _runs[old]
    if setup.design.is_checkpoint:
        for old in [old for old in _runs if old.design == setup.design]:
            if len(_runs[old].tokens) > _LONG_RUN:
                del _runs[old]
                _kept.clear()
    if earlier:
        return model.resampled(earlier, setup.sampling)
    text = setup.text or ""
    return model.run(text, setup.target, generated=setup.generated, sampling=setup.sampling)
