"""Reads the preset files of naltoma/nn-anatomy-transformer, which teachers already own."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anatomy.core.errors import PresetError
from anatomy.core.phrase import Phrase
from anatomy.core.types import Origin
from anatomy.model import Weights, positions
from anatomy.presets import checks
from anatomy.presets.preset import Preset, can_read
from anatomy.presets.stored import check_version, member, to_array
from anatomy.presets.word_tokenizer import MAX_TOKENS, WordTokenizer

VERSION = 2
# Their name, ours, and the sizes in their config that make up its shape.
_BLOCK = (
    *((name, name, ("d_model", "d_model")) for name in ("W_Q", "W_K", "W_V", "W_O")),
    ("LN1_gamma", "gamma_1", ("d_model",)),
    ("LN1_beta", "beta_1", ("d_model",)),
    ("FFN_W1", "W_1", ("d_model", "d_ff")),
    ("FFN_b1", "b_1", ("d_ff",)),
    ("FFN_W2", "W_2", ("d_ff", "d_model")),
    ("FFN_b2", "b_2", ("d_model",)),
    ("LN2_gamma", "gamma_2", ("d_model",)),
    ("LN2_beta", "beta_2", ("d_model",)),
)
_ORIGINS: dict[str, Origin] = {"trained": "trained", "learned": "trained", "random": "random"}
_LABEL_LENGTH = 14


def read(document: dict[str, Any], sentences: Sequence[str]) -> Preset:
    """These files have no samples, so the preset gets those of `sentences` that it can read."""
    check_version(document, VERSION)
    config, given = member(document, "config", dict), member(document, "weights", dict)
    sizes = {
        key: checks.check_size(f"config.{key}", config.get(key), checks.MAX_WIDTH)
        for key in ("T", "d_model", "h", "d_ff")
    }
    words = tuple(member(config, "config.vocab", list))
    if not all(isinstance(word, str) for word in words):
        raise PresetError("error.preset.type", key="config.vocab", example='["…", "…"]')
    checks.check_words("config.vocab", words)
    blocks = member(given, "weights.blocks", list)
    d_k = sizes["d_model"] // checks.check_heads(sizes["h"], sizes["d_model"])
    for key, expected in (("N", len(blocks)), ("vocabSize", len(words)), ("d_k", d_k)):
        if config.get(key, expected) != expected:
            found = repr(config[key])[:24]
            raise PresetError(
                "error.preset.disagree", key=f"config.{key}", found=found, expected=expected
            )

    weights = {"encoder.W_E": _array(given, "weights.W_E", (len(words), sizes["d_model"]))}
    table = _positions(_array(given, "weights.W_P", (sizes["T"], sizes["d_model"])))
    if table is not None:
        weights["encoder.W_P"] = table
    checks.check_size("len(weights.blocks)", len(blocks), checks.MAX_BLOCKS)
    for number, block in enumerate(blocks):
        for theirs, ours, shape in _BLOCK:
            key = f"weights.blocks[{number}].{theirs}"
            weights[f"encoder.{number}.{ours}"] = _array(block, key, [sizes[x] for x in shape])

    tokenizer = WordTokenizer(words, max_tokens=MAX_TOKENS if table is None else len(table))
    intent = document.get("designIntent")
    notes = {
        "encoder.dim": _notes(intent, "embeddingDims", sizes["d_model"]),
        "encoder.0.neuron": _notes(intent, "ffnNeurons", sizes["d_ff"]),
    }
    name = member(document, "name", str)
    readable = tuple(text for text in sentences if can_read(tokenizer, text))
    preset = Preset(
        name=name,
        origin=_ORIGINS.get(str(document.get("kind")), "designed"),
        weights=weights,
        settings={"heads": sizes["h"], "eps": 1e-5},
        tokenizers={"encoder": tokenizer},
        variants=() if table is None else ("learned_positions",),
        max_tokens=tokenizer.max_tokens,
        title=Phrase(name),
        description=Phrase(str(document.get("description") or "")),
        sentences=readable or (" ".join(words[: min(5, sizes["T"])]),),
        labels={axis: tuple(map(_label, texts)) for axis, texts in notes.items() if any(texts)},
        purposes={axis: tuple(map(Phrase, texts)) for axis, texts in notes.items() if any(texts)},
    )
    return checks.checked(preset)


def _array(parent: object, key: str, shape: Sequence[int]) -> np.ndarray:
    name = key.rpartition(".")[2]
    if not isinstance(parent, dict) or name not in parent:
        raise PresetError("error.preset.missing", key=key, shape=checks.shape(shape))
    array = to_array(parent[name])
    if array is None:
        raise PresetError("error.preset.numbers", key=key, shape=checks.shape(shape))
    checks.check_shape(key, array.shape, shape)
    return array


def _positions(table: np.ndarray) -> np.ndarray | None:
    """None for the sinusoids, which the model computes for any length. Another table is kept."""
    table = table[:MAX_TOKENS]
    sinusoids = positions(MAX_TOKENS, Weights(W_E=table))
    gap = np.abs(table - sinusoids[: len(table)]).max()
    if gap < 1e-12:
        return None
    if gap < 1e-3:  # the sinusoids, rounded: keep the file's rows and carry on from them
        return np.concatenate([table, sinusoids[len(table) :]])
    return table


def _notes(intent: object, key: str, size: int) -> list[str]:
    """A text for each place, from an object keyed by number or from a list."""
    given = intent.get(key, {}) if isinstance(intent, dict) else {}
    if isinstance(given, list):
        given = {str(place): text for place, text in enumerate(given)}
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise PresetError("error.preset.type", key=f"designIntent.{key}", example='{"0": "…"}')
    return [given.get(str(place), "") for place in range(size)]


def _label(text: str) -> Phrase:
    """These notes are a name and then a remark in brackets."""
    name = text.replace("（", "(").partition("(")[0].strip()
    return Phrase(name if len(name) <= _LABEL_LENGTH else name[: _LABEL_LENGTH - 1] + "…")
