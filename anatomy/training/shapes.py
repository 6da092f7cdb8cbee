"""The words and the shapes of the weights to train: a preset's, fitted to a corpus and sizes."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from anatomy.core.errors import SettingError, TextError
from anatomy.core.types import Index, Stack
from anatomy.presets import checks, weight_axes
from anatomy.presets.preset import Preset
from anatomy.presets.word_tokenizer import MAX_TOKENS, WordTokenizer
from anatomy.training.corpus import END, MASK, START, Corpus
from anatomy.training.plan import ModelSizes, Plan

_IN_A_BLOCK = re.compile(r"(\w+)\.(\d+)\.(.+)")


def sizes_of(preset: Preset) -> ModelSizes:
    if preset.origin == "checkpoint":
        raise SettingError("training.error.checkpoint", name=preset.name)
    stack = list(preset.tokenizers)[-1]
    found = {
        axis: size
        for name, array in preset.weights.items()
        if name.startswith(stack)
        for axis, size in zip(_kinds(name, array.shape), array.shape, strict=False)
    }
    blocks = {m[2] for name in preset.weights if (m := _IN_A_BLOCK.match(name)) and m[1] == stack}
    return ModelSizes(found["dim"], int(preset.settings["heads"]), found.get("neuron"), len(blocks))


def blank(like: Preset, corpus: Corpus, plan: Plan) -> Preset:
    """A preset of the right shapes, whose weights are all zero."""
    old = sizes_of(like)
    new = plan.sizes.over(old)
    keeps = plan.start == "present"
    if keeps and (new != old or corpus.family != like.family):
        raise SettingError(f"training.error.present_{'sizes' if new != old else 'family'}")
    tokenizers = _tokenizers(like, corpus, keeps)
    heads = int(new.heads or 1)
    settings, shared = {**like.settings, "heads": heads}, {}
    if "kv_heads" in settings:  # as many groups as the new heads can form
        settings["kv_heads"] = groups = math.gcd(int(settings["kv_heads"]), heads)
        shared["shared"] = groups * _head_width(new)
    shapes: dict[str, Index] = {}
    for stack, tokenizer in tokenizers.items():
        given = {"word": len(tokenizer.vocabulary), "place": MAX_TOKENS, **shared}
        for name, model in _names(like, stack, corpus, new.blocks or 1).items():
            shapes[name] = _resized(model, like.weights[model].shape, old, new, given)
    checks.check_total(sum(map(math.prod, shapes.values())))
    preset = Preset(
        name="trained",
        origin="trained",
        weights={name: np.zeros(shape) for name, shape in shapes.items()},
        settings=settings,
        tokenizers=tokenizers,
        variants=like.variants,
        architecture=like.architecture,
    )
    if corpus.family == like.family:
        return preset
    needed = checks.expected_shapes(preset).items()  # such as W_U, for an encoder's code to decode
    added = {name: np.zeros(list(map(int, shape))) for name, shape in needed if name not in shapes}
    return replace(preset, weights={**preset.weights, **added})


def _tokenizers(like: Preset, corpus: Corpus, keeps: bool) -> dict[Stack, WordTokenizer]:
    texts = [*corpus.seen, *corpus.held_out]
    said = [word for text in texts for word in text.words]

    def vocabulary(stack: Stack, words: Iterable[str]) -> tuple[str, ...]:
        """The model's own words in their old order, and then the new ones as they come."""
        own = like.tokenizers.get(stack) or next(iter(like.tokenizers.values()))
        wanted = dict.fromkeys(words)
        known = [w for w in own.vocabulary if keeps or (w in wanted and w not in (END, MASK))]
        whole = tuple(dict.fromkeys([*known, *wanted]))
        if len(whole) > checks.MAX_WORDS:
            most = f"{checks.MAX_WORDS:,}"
            raise TextError("training.error.words", count=f"{len(whole):,}", most=most)
        return whole

    if corpus.family == "encoder":
        return {"encoder": WordTokenizer(vocabulary("encoder", [*said, MASK]))}
    if corpus.family == "decoder":
        words = vocabulary("decoder", [*said, END] if corpus.ends else said)
        return {"decoder": WordTokenizer(words, end=words.index(END) if corpus.ends else None)}
    words = vocabulary("decoder", [START, *(w for text in texts for w in text.translation), END])
    return {
        "encoder": WordTokenizer(vocabulary("encoder", said)),
        "decoder": WordTokenizer(words, words.index(START), words.index(END)),
    }


def _names(like: Preset, stack: Stack, corpus: Corpus, blocks: int) -> dict[str, str]:
    """Each weight of a stack, with the weight of `like` that it is modelled on."""
    source = stack if stack in like.tokenizers else next(iter(like.tokenizers))
    own = [name for name in like.weights if name.startswith(f"{source}.")]
    if corpus.family != like.family:
        own = [name for name in own if "cross" not in name and not name.endswith("_U")]
    in_blocks = [match for name in own if (match := _IN_A_BLOCK.match(name))]
    last = max((int(match[2]) for match in in_blocks), default=0)
    names = {name.partition(".")[2]: name for name in own if not _IN_A_BLOCK.match(name)}
    for block in range(blocks):
        names |= {f"{block}.{m[3]}": m[0] for m in in_blocks if int(m[2]) == min(block, last)}
    return {f"{stack}.{name}": model for name, model in names.items()}


def _resized(
    name: str, shape: Index, old: ModelSizes, new: ModelSizes, given: Mapping[str, int]
) -> Index:
    """Widths keep their proportions. An axis with no known meaning is taken for what it equals."""
    widths = {"dim": (old.d_model, new.d_model), "neuron": (old.d_ff, new.d_ff)}
    widths |= {"query": widths["dim"], "value": widths["dim"], "head": (old.heads, new.heads)}
    widths["column"] = (_head_width(old), _head_width(new))
    kinds = _kinds(name, shape)
    if "shared" in given and name.endswith(("W_K", "W_V")):
        kinds = ["dim", "shared"]
    if len(kinds) != len(shape):
        kinds = ["dim" if n == old.d_model else "neuron" if n == old.d_ff else "" for n in shape]

    def resized(size: int, kind: str) -> int:
        before, after = widths.get(kind, (None, None))
        return given.get(kind) or max(1, size * (after or 1) // (before or 1))

    return tuple(map(resized, shape, kinds))


def _kinds(name: str, shape: Index) -> list[str]:
    axes = weight_axes.axes(name, stacked=len(shape) == 3) or ()
    return [axis.rpartition(".")[2] for axis in axes]


def _head_width(sizes: ModelSizes) -> int:
    return (sizes.d_model or 1) // (sizes.heads or 1)
