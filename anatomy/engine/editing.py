"""What the editor needs of a model: its texts, its edits, and its weights as a file."""

from dataclasses import dataclass, replace

from anatomy import models
from anatomy.core.catalogue import Language, say
from anatomy.core.phrase import Phrase
from anatomy.core.types import Design, WeightEdit
from anatomy.engine.cache import model_of, preset_of
from anatomy.presets import library, places
from anatomy.trace.source import step_lines
from anatomy.work.diff import merged
from anatomy.work.summary import latest


@dataclass(frozen=True)
class Texts:
    source: str
    recipe: str | None
    printed: str  # by the recipe


@dataclass(frozen=True)
class Ineffective:
    edits: tuple[WeightEdit, ...]  # whose word, feature or neuron the recipe no longer has
    weights: tuple[str, ...]  # that the recipe adds and the edited source never reads


def texts(design: Design) -> Texts:
    model = model_of(design)
    return Texts(model.source, model.preset.recipe, model.preset.printed)


def marked_lines(design: Design) -> tuple[tuple[int, str], ...]:
    """The lines that are steps. Nothing runs, but parsing alone can overflow a browser's stack."""
    source = model_of(design).source if design.source is None else design.source
    return tuple(step_lines(source).items())


def anchored_edits(design: Design) -> tuple[WeightEdit, ...]:
    """The weight edits with the names of their cells, which lets them follow another recipe."""
    preset = preset_of(design)
    return tuple(
        edit if edit.places == () and design.recipe is None else places.anchored(preset, edit)
        for edit in design.weight_edits
    )


def carried(ran: Design, typed: Design) -> tuple[str | None, tuple[WeightEdit, ...]]:
    """Rebases the typed source and weight edits from the recipe that last ran to the typed one.

    A recipe can change the model's code too: a clock replaces the lines that make positions.
    """
    old, new = (preset_of(design).source for design in (ran, typed))
    source = None if typed.source is None else merged(old, typed.source, new)
    return source, anchored_edits(replace(typed, weight_edits=anchored_edits(ran)))


def without_effect(design: Design) -> Ineffective:
    preset = preset_of(design)
    shipped, source = preset.source, design.source
    own_names = dict.fromkeys(name.rpartition(".")[2] for name in preset.weights)
    optional = [name for name in own_names if name in shipped and name not in models.source()]
    return Ineffective(
        tuple(edit for edit in latest(design.weight_edits) if places.located(preset, edit) is None),
        tuple(name for name in optional if source is not None and name not in source),
    )


def preset_file(design: Design) -> str:
    """The words and weights, typed weights included. An altered preset is titled as one."""
    design = replace(design, source=None, interventions=())
    preset = model_of(design).preset
    original = preset_of(Design(design.preset, design.preset_file))
    if design.is_edited and preset.title == original.title:
        title = Phrase.of(lambda lang: _altered(preset.title.text(lang) or preset.name, lang))
        preset = replace(preset, title=title)
    return library.to_json(preset)


def _altered(title: str, lang: Language) -> str:
    mark = say(lang, "editing.altered")
    return title.removesuffix(mark) + mark
