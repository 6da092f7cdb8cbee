"""A Transformer you can dissect: every number derived from the code that ran."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from anatomy.core.errors import (
    AnatomyError,
    CheckpointError,
    CodeError,
    FormatError,
    GradientError,
    PresetError,
    SettingError,
    StepError,
    TextError,
    TrainingError,
)

if TYPE_CHECKING:
    from anatomy.core.phrase import Phrase
    from anatomy.runtime.derivation import Derivation
    from anatomy.runtime.experiments.patch import Add
    from anatomy.runtime.model import Model, load
    from anatomy.runtime.parameters import count_parameters
    from anatomy.runtime.run import Run
    from anatomy.training.api import Trained, train

__all__ = [
    "Add",
    "AnatomyError",
    "CheckpointError",
    "CodeError",
    "Derivation",
    "FormatError",
    "GradientError",
    "Model",
    "Phrase",
    "PresetError",
    "Run",
    "SettingError",
    "StepError",
    "TextError",
    "Trained",
    "TrainingError",
    "count_parameters",
    "load",
    "train",
]

# Imported on first use: the command line's help and the page's shell do not need numpy.
_HOMES = {
    "Add": "runtime.experiments.patch",
    "Derivation": "runtime.derivation",
    "Run": "runtime.run",
    "Model": "runtime.model",
    "load": "runtime.model",
    "train": "training.api",
    "Trained": "training.api",
    "count_parameters": "runtime.parameters",
    "Phrase": "core.phrase",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'anatomy' has no attribute {name!r}")
    return getattr(import_module(f"anatomy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
