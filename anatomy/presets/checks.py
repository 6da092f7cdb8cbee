"""Checks that a word-level preset is complete, consistent and within the limits."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from anatomy.core.errors import PresetError, TextError
from anatomy.core.phrase import Phrase
from anatomy.core.user_input import is_unicode
from anatomy.presets import weight_axes
from anatomy.presets.architectures import ARCHITECTURES, ATTENTION, NAMES, Architecture
from anatomy.presets.preset import Preset
from anatomy.presets.word_tokenizer import MAX_TOKENS, normalise

MAX_NUMBERS = 300_000
MAX_MAGNITUDE = 1e12
MAX_WORDS = 2000
MAX_WORD_LENGTH = 32
MAX_SENTENCES = 100
MAX_WIDTH = 1024
MAX_BLOCKS = 24
MAX_LABEL_LENGTH = 200
MAX_PROSE_LENGTH = 100_000

_ORIGINS = ("designed", "trained", "random")
_CROSS = (*(f"cross.{name}" for name in ATTENTION), "gamma_cross", "beta_cross")
_WEIGHT_NAME = re.compile(r"(encoder|decoder)\.(?:(0|[1-9][0-9]{0,5})\.(cross\.)?)?(?!\d)\w{1,32}")


def checked(preset: Preset) -> Preset:
    if preset.origin not in _ORIGINS:
        raise PresetError("error.preset.choice", key="origin", known=", ".join(_ORIGINS))
    check_size("max_tokens", preset.max_tokens, MAX_TOKENS)
    check_total(sum(array.size for array in preset.weights.values()))
    for stack, tokenizer in preset.tokenizers.items():
        check_words(f"vocabularies.{stack}", tokenizer.vocabulary)
    if (
        preset.family == "encoder-decoder"
        and getattr(preset.tokenizers["decoder"], "start", 0) is None
    ):
        raise PresetError("error.preset.start")
    architecture = _architecture(preset)
    if preset.family not in architecture.families:
        known = ", ".join(architecture.families)
        raise PresetError("error.preset.choice", key="vocabularies", known=known)
    for variant in preset.variants:
        if preset.variants.count(variant) > 1:
            raise PresetError("error.preset.twice", key="variants", name=variant[:60])
        if variant not in architecture.variants:
            known = ", ".join(architecture.variants)
            raise PresetError("error.preset.choice", key="variants", known=known)
    _check_setting_names(preset)
    sizes = _check_weights(preset)
    _check_settings(preset, sizes)
    for key, table in (("labels", preset.labels), ("purposes", preset.purposes)):
        for axis, phrases in table.items():
            if axis not in sizes:
                raise PresetError("error.preset.choice", key=key, known=", ".join(sizes))
            check_shape(f"{key}.{axis}", (len(phrases),), (sizes[axis],))
    _check_texts(preset)
    _check_sentences(preset)
    return preset


def check_size(key: str, size: object, most: int) -> int:
    if isinstance(size, bool) or not isinstance(size, int) or not 1 <= size <= most:
        raise PresetError("error.preset.size", key=key, found=repr(size)[:24], most=f"{most:,}")
    return size


def check_total(numbers: int) -> None:
    if numbers > MAX_NUMBERS:
        raise PresetError("error.preset.total", found=f"{numbers:,}", most=f"{MAX_NUMBERS:,}")


def check_heads(heads: object, width: int) -> int:
    count = check_size("heads", heads, MAX_WIDTH)
    if width % count:
        raise PresetError("error.preset.heads", heads=count, width=width)
    return count


def check_shape(key: str, found: Sequence[int], expected: Sequence[int | str]) -> None:
    """A name in `expected` stands for any size."""
    fits = len(found) == len(expected) and all(
        size == wanted or (isinstance(wanted, str) and size > 0)
        for size, wanted in zip(found, expected, strict=True)
    )
    if not fits:
        raise PresetError("error.preset.shape", key=key, found=shape(found), shape=shape(expected))


def shape(sizes: Sequence[int | str]) -> str:
    return f"({', '.join(map(str, sizes))})"


def check_words(key: str, words: Sequence[str]) -> None:
    check_size(f"len({key})", len(words), MAX_WORDS)
    seen = set()
    for word in words:
        spelling = normalise(word[: MAX_WORD_LENGTH + 1])
        if spelling.split() != [spelling] or len(word) > MAX_WORD_LENGTH or not word.isprintable():
            found = repr(word[:MAX_WORD_LENGTH])
            raise PresetError("error.preset.word", key=key, word=found, most=MAX_WORD_LENGTH)
        if spelling in seen:
            raise PresetError("error.preset.twice", key=key, name=word)
        seen.add(spelling)


def expected_shapes(preset: Preset) -> dict[str, tuple[int | str, ...]]:
    """The shape of each weight that the model reads."""
    axes = {name: _axes(preset, name) for name in _required(preset)}
    sizes = _sizes(preset, axes)
    return {
        name: tuple(sizes.get(axis, axis.rpartition(".")[2]) for axis in axes[name])
        for name in axes
    }


def _architecture(preset: Preset) -> Architecture:
    if preset.architecture not in NAMES:
        raise PresetError("error.preset.choice", key="architecture", known=", ".join(ARCHITECTURES))
    return ARCHITECTURES[NAMES[preset.architecture]]


def _axes(preset: Preset, name: str) -> tuple[str, ...]:
    """Keys and values that groups of heads share have a width of their own."""
    axes = weight_axes.axes(name, stacked="experts" in preset.variants) or ()
    is_shared = "kv_heads" in _architecture(preset).own.settings and name.endswith(("W_K", "W_V"))
    return (axes[0], f"{name.partition('.')[0]}.shared") if is_shared else axes


def _required(preset: Preset) -> list[str]:
    blocks = dict.fromkeys(preset.tokenizers, 1)
    for name in preset.weights:
        match = _WEIGHT_NAME.fullmatch(name)
        stack = next((stack for stack in blocks if match and match[1] == stack), None)
        if match is None or stack is None:
            raise PresetError("error.preset.weight_name", key=name[:60], stacks=", ".join(blocks))
        blocks[stack] = max(blocks[stack], check_size("blocks", int(match[2] or 0) + 1, MAX_BLOCKS))
    names: list[str] = []
    needs = _architecture(preset).needs(preset.variants)
    for stack, count in blocks.items():
        reads_memory = stack == "decoder" and len(blocks) == 2
        block = needs.block + _CROSS if reads_memory else needs.block
        own = [*needs.stack, *(f"{number}.{name}" for number in range(count) for name in block)]
        own += ["W_U"] if stack == "decoder" else []
        names += [f"{stack}.{name}" for name in own]
    return names


def _sizes(preset: Preset, axes: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    """The size of each axis by majority, so that the error names the weight that differs."""
    votes: dict[str, list[int]] = {}
    for name, names in axes.items():
        if name in preset.weights and preset.weights[name].ndim == len(names):
            for axis, size in zip(names, preset.weights[name].shape, strict=True):
                # Queries and values are as wide as the model, so they vote with its dims.
                votes.setdefault(_as_wide_as(axis), []).append(size)
    sizes = {axis: max(found, key=found.count) for axis, found in votes.items() if any(found)}
    for stack, tokenizer in preset.tokenizers.items():
        sizes |= {f"{stack}.word": len(tokenizer.vocabulary), f"{stack}.place": preset.max_tokens}
    every_axis = (axis for names in axes.values() for axis in names)
    return {axis: sizes[_as_wide_as(axis)] for axis in every_axis if _as_wide_as(axis) in sizes}


def _as_wide_as(axis: str) -> str:
    return f"{axis.partition('.')[0]}.dim" if axis.endswith((".query", ".value")) else axis


def _check_weights(preset: Preset) -> dict[str, int]:
    sizes: dict[str, int] = {}
    expected = expected_shapes(preset)
    for name, wanted in expected.items():
        if name not in preset.weights:
            raise PresetError("error.preset.missing", key=name, shape=shape(wanted))
        check_shape(name, preset.weights[name].shape, wanted)
        sizes |= dict(zip(_axes(preset, name), preset.weights[name].shape, strict=True))
    for axis, size in sizes.items():
        check_size(axis, size, MAX_WORDS if axis.endswith(".word") else MAX_WIDTH)
    for name, array in preset.weights.items():
        if not (np.abs(array) <= MAX_MAGNITUDE).all():
            raise PresetError("error.preset.numbers", key=name, shape=shape(array.shape))
        for variant, needs in _architecture(preset).variants.items():
            if name not in expected and name.partition(".")[2] in needs.stack:
                raise PresetError("error.preset.variant", key=name, variant=variant)
    return sizes


def _check_setting_names(preset: Preset) -> None:
    for name in _architecture(preset).needs(preset.variants).settings:
        if name not in preset.settings:
            raise PresetError("error.preset.type", key=f"settings.{name}", example="1")


def _check_settings(preset: Preset, sizes: Mapping[str, int]) -> None:
    for stack in preset.tokenizers:
        check_heads(preset.settings.get("heads"), sizes[f"{stack}.dim"])
    if not 0 < preset.settings.get("eps", 0) <= 1:
        raise PresetError("error.preset.eps")
    if "decoder.shared" in sizes:
        _check_llama(preset.settings, sizes)


def _check_llama(settings: Mapping[str, int | float], sizes: Mapping[str, int]) -> None:
    heads, width = int(settings["heads"]), sizes["decoder.dim"]
    groups, d_k = check_size("kv_heads", settings["kv_heads"], heads), width // heads
    if heads % groups:
        raise PresetError("error.preset.kv_heads", heads=heads, kv_heads=groups)
    if d_k % 2:
        raise PresetError("error.preset.pairs", heads=heads, width=width)
    check_shape("W_K, W_V", (width, sizes["decoder.shared"]), (width, groups * d_k))
    if not 1 <= settings["rope_base"] <= MAX_MAGNITUDE:
        raise PresetError("error.preset.rope_base")
    for axis, size in sizes.items():
        if axis.endswith(".expert"):
            check_size("active", settings["active"], size)


def _check_texts(preset: Preset) -> None:
    for key, phrases, most in (
        ("name", [Phrase(preset.name)], MAX_LABEL_LENGTH),
        ("title", [preset.title], MAX_LABEL_LENGTH),
        ("labels", chain(*preset.labels.values()), MAX_LABEL_LENGTH),
        ("description", [preset.description], MAX_PROSE_LENGTH),
        ("purposes", chain(*preset.purposes.values()), MAX_PROSE_LENGTH),
    ):
        for phrase in phrases:
            for text in phrase.values():
                if not isinstance(text, str) or len(text) > most or not is_unicode(text):
                    raise PresetError("error.preset.text", key=key, most=f"{most:,}")


def _check_sentences(preset: Preset) -> None:
    check_size("len(sentences)", len(preset.sentences), MAX_SENTENCES)
    for sentence in preset.sentences:
        try:
            preset.input_tokenizer.encode(sentence)
        except TextError as error:
            fields = {"sentence": sentence[:60], "cause": error.phrase}
            raise PresetError("error.preset.sentence", **fields) from None
