"""Reads a checkpoint's chat template, and the special tokens that go with it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from anatomy.checkpoints import files, template_sandbox
from anatomy.checkpoints.tokenizer import CheckpointTokenizer
from anatomy.presets.preset import ChatTemplate, Turn


def read_template(
    find: Callable[[str], Path | None], tokenizer: CheckpointTokenizer
) -> ChatTemplate | None:
    """A file of its own comes before the one in the tokenizer's config, as in transformers."""
    path = find(files.TOKENIZER_CONFIG)
    config = files.json_object(path.read_bytes(), path.name) if path else {}
    own = find(files.CHAT_TEMPLATE)
    try:
        source = own.read_text("utf-8-sig") if own else _default(config.get("chat_template"))
    except UnicodeDecodeError as error:
        raise files.damaged(files.CHAT_TEMPLATE, error) from None
    if not source:
        return None
    special = {
        key: text
        for key, token in config.items()
        if key.endswith("_token") and isinstance(text := _content(token), str)
    }

    def render(turns: Sequence[Turn]) -> str:
        given = {"messages": list(turns), "tools": None, "documents": None}
        return template_sandbox.render(source, {**special, **given, "add_generation_prompt": True})

    end = special.get("eos_token", "").encode(errors="replace")
    return ChatTemplate(
        render, tuple(n for n, piece in enumerate(tokenizer.pieces) if piece == end)
    )


def _default(templates: object) -> str | None:
    """A config holds one template, or a list of named ones."""
    for each in templates if isinstance(templates, list) else [templates]:
        match each:
            case str(source) | {"name": "default", "template": str(source)}:
                return source
    return None


def _content(token: Any) -> object:
    return token.get("content") if isinstance(token, dict) else token
