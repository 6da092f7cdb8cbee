"""What the editor needs to know about a model: its texts, and its weights as a file."""

from contextlib import suppress
from dataclasses import dataclass

from anatomy.engine.cache import model_of
from anatomy.errors import CodeError
from anatomy.presets import library
from anatomy.trace.source import prepare, step_lines
from anatomy.views import Design


@dataclass(frozen=True)
class Texts:
    source: str
    recipe: str | None
    printed: str  # by the recipe


def texts(design: Design) -> Texts:
    model = model_of(design)
    return Texts(model.source, model.preset.recipe, model.preset.printed)


def marked_lines(design: Design) -> tuple[tuple[int, str], ...]:
    """The lines that are steps. Nothing runs, but parsing alone can overflow a browser's stack."""
    if design.source is None:
        return tuple(step_lines(model_of(design).source).items())
    with suppress(CodeError):  # compiled while the teacher pauses, so that Run finds it ready
        prepare(design.source, True)
    return tuple(step_lines(design.source).items())


def preset_file(design: Design) -> str:
    """The words and weights as they are now, typed weights included."""
    return library.to_json(model_of(design).preset)
