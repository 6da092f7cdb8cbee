"""Builds a preset's one-file source: the model, with a variant's functions swapped in by name.

A variant is a short module beside this one. A function that the model also has takes its place;
a new one goes just above the next function that does. The reader sees only code that runs.
"""

import re
from functools import cache
from pathlib import Path

from anatomy.errors import PresetError

_FOLDER = Path(__file__).parent
_FUNCTION = re.compile(r"^def (\w+)\(.*\n(?:\n*[ )].*\n)+", re.MULTILINE)

# A run calls the first four, and edits may rely on the other two. Any other unused function goes.
_KEPT = ("encoder", "decoder", "unembed", "next_token", "softmax", "gelu")
# Their `unembed` is one product that only `next_token` reads, and that only in its last row.
LOGITS_ONLY = frozenset({"large_vocabulary", "scaled_logits"})


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("[a-z]*.py"))


@cache
def compose(variants: tuple[str, ...]) -> str:
    source = (_FOLDER.parent / "model.py").read_text("utf-8")
    for name in variants:
        if name not in names():
            raise PresetError("error.variant", name=name, known=", ".join(names()))
        source = _swap_in(source, (_FOLDER / f"{name}.py").read_text("utf-8"))
    for match in _FUNCTION.finditer(source):
        if match[1] not in _KEPT and len(re.findall(rf"\b{match[1]}\(", source)) == 1:
            source = source.replace(f"{match[0]}\n\n", "")
    return source


def _swap_in(source: str, variant: str) -> str:
    existing = {match[1]: match[0] for match in _FUNCTION.finditer(source)}
    waiting: list[str] = []
    for match in _FUNCTION.finditer(variant):
        waiting.append(match[0])
        if match[1] in existing:
            source = source.replace(existing[match[1]], "\n\n".join(waiting))
            waiting = []
    return "\n\n".join([source, *waiting])
