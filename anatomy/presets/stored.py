"""The preset file: versioned JSON that holds words, numbers and names, and never code."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from anatomy.core import serialise
from anatomy.core.catalogue import FALLBACK_ORDER
from anatomy.core.errors import FormatError, PresetError
from anatomy.core.json_depth import shallow
from anatomy.core.phrase import Phrase
from anatomy.core.types import Origin, Stack
from anatomy.presets import checks
from anatomy.presets.architectures import ARCHITECTURES, NAMES
from anatomy.presets.preset import Preset, Tokenizer
from anatomy.presets.word_tokenizer import MAX_TOKENS, WordTokenizer

FORMAT = "transformer-anatomy-preset"
VERSION = 2  # only a preset that names its architecture is written in it


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    start: str | None = None
    end: str | None = None


@dataclass(frozen=True)
class Header:
    """Everything in a file but its format, its version and its weights."""

    name: str
    origin: Origin
    heads: int
    vocabularies: dict[Stack, Vocabulary]
    sentences: tuple[str, ...]
    eps: float = 1e-5
    variants: tuple[str, ...] = ()
    max_tokens: int = MAX_TOKENS
    title: Phrase = field(default_factory=Phrase)
    description: Phrase = field(default_factory=Phrase)
    labels: dict[str, tuple[Phrase, ...]] = field(default_factory=dict)
    purposes: dict[str, tuple[Phrase, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class HeaderWithArchitecture(Header):
    """The header of version 2."""

    architecture: str = "transformer"
    settings: dict[str, int | float] = field(default_factory=dict)


def parse(text: str) -> dict[str, Any]:
    try:
        document = json.loads(shallow(text), object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise PresetError("error.preset.json", line=error.lineno, column=error.colno) from None
    except (RecursionError, ValueError):  # nested without end, or a number of thousands of digits
        document = None
    if not isinstance(document, dict):
        raise PresetError("error.preset.format", format=FORMAT)
    return document


def read(document: dict[str, Any]) -> Preset:
    if document.get("format") != FORMAT:
        raise PresetError("error.preset.format", format=FORMAT)
    check_version(document, VERSION)
    fields = {k: v for k, v in document.items() if k not in ("format", "version", "weights")}
    try:
        kind = Header if document["version"] == 1 else HeaderWithArchitecture
        header = HeaderWithArchitecture(**vars(serialise.parse(kind, fields)))
    except FormatError as error:
        raise PresetError("error.preset.damaged", cause=error.phrase) from None
    checks.check_size("len(vocabularies)", len(header.vocabularies), 2)
    if header.architecture not in ARCHITECTURES:
        raise PresetError("error.preset.choice", key="architecture", known=", ".join(ARCHITECTURES))
    known = ARCHITECTURES[header.architecture].needs(header.variants).settings
    for name in header.settings.keys() - known:
        raise PresetError("error.preset.setting", name=name[:60])
    given = member(document, "weights", dict)
    arrays = {name: array for name in given if (array := to_array(given[name])) is not None}
    preset = Preset(
        name=header.name,
        origin=header.origin,
        weights=arrays,
        settings={"heads": header.heads, "eps": header.eps, **header.settings},
        tokenizers={
            stack: _tokenizer(f"vocabularies.{stack}", vocabulary, header.max_tokens)
            for stack, vocabulary in sorted(header.vocabularies.items(), reverse=True)
        },
        variants=header.variants,
        max_tokens=header.max_tokens,
        title=header.title or Phrase(header.name),
        description=header.description,
        sentences=header.sentences,
        labels=header.labels,
        purposes=header.purposes,
        architecture=ARCHITECTURES[header.architecture].module,
    )
    for name in given:
        if name not in arrays:
            expected = checks.expected_shapes(preset).get(name, ("…",))
            raise PresetError("error.preset.numbers", key=name[:60], shape=checks.shape(expected))
    return checks.checked(preset)


def write(preset: Preset) -> str:
    """One row of a matrix to a line, so that a person can read and change the file."""
    header = Header(
        name=preset.name,
        origin=preset.origin,
        heads=int(preset.settings["heads"]),
        vocabularies={stack: _vocabulary(words) for stack, words in preset.tokenizers.items()},
        sentences=preset.sentences,
        eps=preset.settings["eps"],
        variants=preset.variants,
        max_tokens=preset.max_tokens,
        title=preset.title,
        description=preset.description,
        labels=dict(preset.labels),
        purposes=dict(preset.purposes),
    )
    weights = {name: array.tolist() for name, array in checks.checked(preset).weights.items()}
    document = {"format": FORMAT, "version": 1}
    if (name := NAMES[preset.architecture]) != HeaderWithArchitecture.architecture:
        settings = {
            key: preset.settings[key] for key in ARCHITECTURES[name].needs(preset.variants).settings
        }
        document |= {"version": VERSION, "architecture": name, "settings": settings}
    return _lines({**document, **asdict(header), "weights": weights}, "") + "\n"


def check_version(document: dict[str, Any], latest: int) -> None:
    version = member(document, "version", int)
    if version > latest:
        raise PresetError("error.preset.version", found=str(version)[:12], most=latest)
    checks.check_size("version", version, latest)


def member(parent: dict[str, Any], key: str, kind: type) -> Any:
    """The value at the last part of a dotted key, which must be of exactly this JSON type."""
    value = parent.get(key.rpartition(".")[2])
    if type(value) is not kind:
        names = {dict: "{…}", list: "[…]", str: '"…"', int: "1"}
        raise PresetError("error.preset.type", key=key, example=names[kind])
    return value


def to_array(value: object) -> np.ndarray | None:
    """None for ragged rows, text, booleans and the like, some of which numpy would convert."""
    level: list[Any] = [value]
    shape: list[int] = []
    while level and all(type(item) is list for item in level) and len(shape) < 3:
        if len({len(row) for row in level}) > 1:
            return None
        shape.append(len(level[0]))
        level = [item for row in level for item in row]
    if all(type(x) in (int, float) and abs(x) <= checks.MAX_MAGNITUDE for x in level):
        return np.array(level, dtype=float).reshape(shape)
    return None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key, which would hide an edit to the first, and reads 2.0 as 2."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise PresetError("error.preset.twice", key="JSON", name=key[:60])
        found[key] = int(value) if type(value) is float and value.is_integer() else value
    return found


def _tokenizer(key: str, vocabulary: Vocabulary, max_tokens: int) -> WordTokenizer:
    ids = []
    for role, word in (("start", vocabulary.start), ("end", vocabulary.end)):
        if word is not None and word not in vocabulary.words:
            raise PresetError("error.preset.special", key=f"{key}.{role}", word=word[:60])
        ids.append(None if word is None else vocabulary.words.index(word))
    return WordTokenizer(vocabulary.words, ids[0], ids[1], max_tokens)


def _vocabulary(tokenizer: Tokenizer) -> Vocabulary:
    if not isinstance(tokenizer, WordTokenizer):
        raise PresetError("error.preset.export")
    words = tokenizer.vocabulary
    return Vocabulary(
        words, *(x if x is None else words[x] for x in (tokenizer.start, tokenizer.end))
    )


def _lines(value: Any, indent: str) -> str:
    if isinstance(value, Phrase):  # with a blank to fill in for each missing text
        value = {**dict.fromkeys(FALLBACK_ORDER, ""), **value}
    items = list(value.values()) if isinstance(value, dict) else value
    nested = (dict, list, tuple, Phrase)
    if not isinstance(value, nested) or not any(isinstance(item, nested) for item in items):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + " "
    keys = (
        [f"{_lines(key, '')}: " for key in value] if isinstance(value, dict) else [""] * len(items)
    )
    rows = (inner + key + _lines(item, inner) for key, item in zip(keys, items, strict=True))
    opening, closing = ("{", "}") if isinstance(value, dict) else ("[", "]")
    return opening + "\n" + ",\n".join(rows) + "\n" + indent + closing
