"""The menu of example edits. Each changes the text at hand, so examples can be combined."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from anatomy.core.errors import CodeError
from anatomy.core.paths import PRESETS
from anatomy.core.phrase import Phrase
from anatomy.core.types import Family


@dataclass(frozen=True)
class Substitution:
    pattern: str  # a regular expression; every match is replaced
    replacement: str


@dataclass(frozen=True)
class Example:
    name: str
    title: Phrase
    description: Phrase
    file: Literal["source", "recipe"]
    changes: tuple[Substitution, ...]
    step: str  # the short name of a step that shows the effect
    text: str | None = None  # a sentence that shows it, where the usual ones do not
    unless: str | None = None  # text whose presence means that the example is already applied
    needs_encoder: bool = False


@cache
def examples() -> tuple[Example, ...]:
    return tuple(map(_read, sorted((PRESETS / "examples").glob("*.toml"))))


def find(name: str) -> Example:
    by_name = {example.name: example for example in examples()}
    if name not in by_name:
        raise CodeError("error.example.unknown", name=name, known=", ".join(by_name))
    return by_name[name]


def fitting(source: str, recipe: str | None, family: Family = "encoder") -> tuple[Example, ...]:
    """The examples that would change what this model computes."""
    return tuple(
        example
        for example in examples()
        if _edited(example, source, recipe) is not None
        and not (example.needs_encoder and family == "decoder")
    )


def apply(example: Example, source: str, recipe: str | None) -> tuple[str, str | None]:
    edited = _edited(example, source, recipe)
    if edited is None:
        raise CodeError("error.example.fit", title=example.title)
    return (edited, recipe) if example.file == "source" else (source, edited)


def _edited(example: Example, source: str, recipe: str | None) -> str | None:
    text = source if example.file == "source" else recipe
    if text is None or (example.unless and example.unless in text):
        return None
    text = text.replace("\r\n", "\n")
    for change in example.changes:
        text, count = re.subn(change.pattern, change.replacement, text, flags=re.MULTILINE)
        if not count:
            return None
    return text


def _read(path: Path) -> Example:
    """Files are named NN-name.toml, and the numbers order the menu."""
    fields = tomllib.loads(path.read_text("utf-8-sig"))
    return Example(
        name=path.stem.partition("-")[2],
        title=Phrase(**fields.pop("title")),
        description=Phrase(**fields.pop("description")),
        changes=tuple(
            Substitution(change.get("pattern") or re.escape(change["old"]), change["new"])
            for change in fields.pop("change")
        ),
        **fields,
    )
