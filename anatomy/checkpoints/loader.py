"""Puts a checkpoint's config, tokenizer and weights together as a preset."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from anatomy.checkpoints import files
from anatomy.checkpoints.architectures import read_plan
from anatomy.checkpoints.tokenizer import CheckpointTokenizer, read_tokenizer
from anatomy.checkpoints.weights import has_all, read_weights, tensors_in
from anatomy.core.errors import CheckpointError
from anatomy.core.phrase import Phrase, said
from anatomy.numerics import matmul
from anatomy.presets.preset import ChatTemplate, Preset

if sys.platform == "emscripten":
    from anatomy.checkpoints import browser as runtime
else:
    from anatomy.checkpoints import native as runtime

_NO_TOKEN = -1
_MASK = b"[MASK]"


def load(name: str | Path) -> Preset:
    matmul.kernel = runtime.kernel
    with _reading(name):
        return _preset(name)


def load_tokenizer(name: str | Path) -> CheckpointTokenizer:
    """Needs no file but the tokenizer's."""
    with _reading(name):
        if (path := runtime.locate(name)(files.TOKENIZER)) is None:
            raise files.missing(str(name), files.TOKENIZER)
        return read_tokenizer(path.read_bytes(), None, runtime.open_library)


@contextmanager
def _reading(name: str | Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise CheckpointError("checkpoint.memory") from None
    except OSError as error:
        raise CheckpointError("checkpoint.unreadable", name=name, detail=error) from None


def _preset(name: str | Path) -> Preset:
    find = runtime.locate(name)

    def path(file: str) -> Path:
        found = find(file)
        if found is None:
            raise files.missing(str(name), file)
        return found

    # Smallest first, so that a model that cannot run is refused before its weights are fetched.
    plan = read_plan(path(files.CONFIG).read_bytes())
    words, _ = plan.sources[f"{plan.stacks[0]}.W_E"].shape
    tokenizer = read_tokenizer(path(files.TOKENIZER).read_bytes(), words, runtime.open_library)
    whole = find(files.WEIGHTS)
    paths = [whole] if whole else map(path, files.shards(path(files.INDEX).read_bytes()))
    stored, settings, about = tensors_in(paths), dict(plan.settings), plan.kind
    if plan.head and has_all(plan.head.sources.values(), stored):
        plan, about = plan.with_head(plan.head), f"{plan.kind}_head"
        has_mask = _MASK in tokenizer.pieces
        settings["mask_id"] = tokenizer.pieces.index(_MASK) if has_mask else _NO_TOKEN
    if segments := plan.sources.get("encoder.W_S"):
        has_pairs = tokenizer.has_pairs and segments.shape[0] > 1
        settings["sep_id"] = tokenizer.library.encode("", True)[-1] if has_pairs else _NO_TOKEN
    is_decoder = plan.stacks == ("decoder",)
    tokenizer = replace(tokenizer, is_decoder=is_decoder)

    @cache
    def chat_template() -> ChatTemplate | None:
        from anatomy.checkpoints.template import read_template  # Jinja is slow to import

        with _reading(name):
            return read_template(find, tokenizer)

    tokenizers = {
        "encoder": tokenizer,
        "decoder": replace(tokenizer, start=plan.start, end=next(iter(plan.ends), None)),
    }
    return Preset(
        name=str(name),
        origin="checkpoint",
        weights=read_weights(plan, stored),
        settings=settings,
        tokenizers={stack: tokenizers[stack] for stack in plan.stacks},
        architecture=f"anatomy.models.{plan.kind}",
        variants=plan.variants,
        max_tokens=plan.max_tokens,
        other_ends=plan.ends[1:],
        chat_template=chat_template if is_decoder else None,
        title=Phrase(str(name)),
        description=said(f"checkpoint.about.{about}", limit=str(plan.max_tokens)),
        sentences=tuple(
            each for each in plan.sentences if tokenizer.has_pairs or "[SEP]" not in each
        ),
    )
