"""Reads the `key: value` lines of a lesson's settings, scenes and answer block."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from anatomy.core import tabs, user_input
from anatomy.core.errors import AnatomyError, FormatError
from anatomy.core.types import Sampling
from anatomy.course.files.normalise import unquoted
from anatomy.course.files.script import Problem, Question, Rule, SceneSettings

T = TypeVar("T")

MOST_LINES = 100
SLIPS = ("no-scaling", "wrong-axis", "wrong-head", "n-1", "no-position", "sin-cos")
VIEW_KEYS = tabs.KEYS

# Quotation marks mean something in a prompt and in an expression.
_VERBATIM = ("text", "target", "let", "pick", "require", "answer", "passes", "slip")
_LINE = re.compile(r"(\w+)(?:[ \u3000]+([\w-]+))?\s*[:：](.*)")
_VIEW_KEY = re.compile(r"""\s+([a-z_]+)\s*[=＝](\s*(?:"[^"]*"|“[^”]*”|「[^」]*」))?""")
_PRESET = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


class SettingsBlock:
    """Parsed `key: value` lines. Reading a key removes it, and `finish` reports the rest."""

    def __init__(self, text: str, first_line: int, problems: list[Problem]) -> None:
        self.line = first_line
        self.problems = problems
        self.lines: list[tuple[str, Rule]] = []
        for line, content in enumerate(text.split("\n"), first_line):
            if match := _LINE.fullmatch(content.strip()):
                key = unicodedata.normalize("NFKC", match[1]).lower()
                value = match[3].strip() if key in _VERBATIM else unquoted(match[3].strip())
                self.lines.append((key, Rule(value, line, match[2] or "")))
            elif content.strip():
                self.report(line, "course.error.setting_line", text=content.strip()[:40])
        if len(self.lines) > MOST_LINES:
            raise FormatError("course.error.lines", limit=MOST_LINES, lesson_line=first_line)

    def report(self, line: int, key: str, /, **fields: object) -> None:
        self.problems.append(Problem.of(line, FormatError(key, **fields)))

    def all(self, key: str) -> tuple[Rule, ...]:
        found = tuple(rule for name, rule in self.lines if name == key)
        self.lines = [(name, rule) for name, rule in self.lines if name != key]
        return found

    def named(self, key: str) -> tuple[Rule, ...]:
        rules: dict[str, Rule] = {}
        for rule in self.all(key):
            if not rule.name.isidentifier() or rule.name in rules:
                self.report(rule.line, "course.error.needs_name", key=key)
            rules.setdefault(rule.name, rule)
        return tuple(rules.values())

    def one(self, key: str) -> Rule | None:
        first, *others = self.all(key) or (None,)
        for other in filter(None, others):
            self.report(other.line, "course.error.repeated", key=key)
        return first

    def value(self, key: str, convert: Callable[[str], T]) -> T | None:
        rule = self.one(key)
        if rule is None:
            return None
        try:
            return convert(rule.text)
        except AnatomyError as error:
            self.problems.append(Problem.of(rule.line, error))
            return None

    def finish(self) -> None:
        for key, rule in self.lines:
            self.report(rule.line, "course.error.setting", key=key)


def scene(block: SettingsBlock, parent: str | None) -> SceneSettings:
    temperature = block.value("temperature", user_input.number)
    view, view_keys = block.value("view", _view) or ("", {})
    return SceneSettings(
        line=block.line - 1,
        parent=parent,
        preset=block.value("preset", _preset),
        text=block.value("text", str),
        target=block.value("target", str),
        sampling=Sampling(
            1.0 if temperature is None else temperature,
            block.value("top_k", user_input.whole),
            block.value("top_p", user_input.number),
        ),
        example=block.value("example", str),
        sets=block.all("set"),
        patches=block.all("patch"),
        show=block.one("show"),
        view=view,
        view_keys=view_keys,
    )


def question(block: SettingsBlock) -> Question:
    slips = tuple(map(_noted, block.all("slip")))
    for slip in slips:
        if slip.name not in SLIPS and not slip.note:
            block.report(slip.line, "course.error.slip", known=", ".join(SLIPS))
    digits = block.value("round", _digits)
    found = Question(
        line=block.line - 1,
        answer=block.one("answer"),
        digits=2 if digits is None else digits,
        hides=block.all("hide"),
        slips=tuple(slip for slip in slips if slip.name in SLIPS or slip.note),
        passes=tuple(map(_noted, block.all("passes"))),
        solution=block.value("solution", str),
    )
    block.finish()
    return found


def one_of(known: tuple[str, ...]) -> Callable[[str], str]:
    def convert(text: str) -> str:
        if text not in known:
            raise FormatError("course.error.one_of", text=text, known=", ".join(known))
        return text

    return convert


def _noted(rule: Rule) -> Rule:
    text, _, note = rule.text.replace("；", ";").partition(";")
    return replace(rule, text=text.strip(), note=note.strip())


def _preset(text: str) -> str:
    """A name or a Hub id, never a path: a lesson from someone else must not open files."""
    if not _PRESET.fullmatch(text):
        raise FormatError("course.error.preset", text=text)
    return text


def _view(text: str) -> tuple[str, dict[str, str]]:
    """A key's value may have spaces, and ends at the next key that is not in quotation marks."""
    name, *pairs = _VIEW_KEY.split(text)
    found = {}
    for key, quoted, rest in zip(pairs[::3], pairs[1::3], pairs[2::3], strict=True):
        value = ((quoted or "") + rest).strip()
        found[one_of(VIEW_KEYS)(key)] = value[1:-1] if quoted and not rest else value
    return one_of(tuple(tabs.TABS))(name), found


def _digits(text: str) -> int:
    return int(one_of(tuple("0123456"))(str(user_input.whole(text))))
