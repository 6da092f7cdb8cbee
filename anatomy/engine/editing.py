"""What the editor needs to know about a model: its texts, and its weights as a file."""

from dataclasses import dataclass

from anatomy.engine.cache import model_of
from anatomy.presets import library
from anatomy.trace.source import step_lines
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
    source = model_of(design).source if design.source is None else design.source
    return tuple(step_lines(source).items())


def preset_file(design: Design) -> str:
    """The words and weights as they are now, typed weights included."""
    return library.to_json(model_of(design).preset)
