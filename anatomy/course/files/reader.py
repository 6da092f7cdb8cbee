"""Reads a lesson's file. A mistake becomes a problem with its line, and the rest is still read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from anatomy.core import user_input
from anatomy.core.catalogue import LANGUAGES, say
from anatomy.core.errors import AnatomyError, FormatError
from anatomy.course.files import markdown, settings, tex
from anatomy.course.files.lesson import (
    KINDS,
    LONGEST,
    MOST_EXPRESSIONS,
    VERSION,
    Choice,
    Lesson,
    Piece,
    Role,
    Section,
    is_file,
    is_link,
    walk,
)
from anatomy.course.files.normalise import tidied
from anatomy.course.files.script import (
    HOME,
    ORIGINAL,
    REAL,
    Problem,
    Question,
    Rule,
    SceneSettings,
    Script,
)
from anatomy.course.files.settings import SettingsBlock

MOST_SCENES = 16

_ROLES: tuple[Role, ...] = ("goal", "explanation", "observe", "deeper", "question", "real")
_SETTINGS = re.compile(r"\s*?^--- *\n(.*?)^--- *$", re.DOTALL | re.MULTILINE)
_BOX = re.compile(r"\[([ xX\u3000ｘ])\]\s*")
_UNREAD_IMAGE = re.compile(r"[!！][\[［][^\]］]*[\]］][(（]")
_TICKED = re.compile(r"\[[xXｘ]\]")


@lru_cache(maxsize=128)
def read(text: str) -> Lesson:
    """Raises FormatError only if nothing can be read: too long, unversioned or too new."""
    if len(text) > LONGEST:
        raise FormatError("course.error.long", limit=LONGEST)
    text = tidied(text)
    front = _SETTINGS.match(text)
    if front is None:
        raise FormatError("course.error.no_format")
    problems: list[Problem] = []
    top = SettingsBlock(front[1], text.count("\n", 0, front.start(1)) + 1, problems)
    version = top.value("format", user_input.whole)
    if version is None or version < VERSION:
        raise FormatError("course.error.no_format")
    if version > VERSION:
        raise FormatError("course.error.version", version=version, known=VERSION)

    # Blank lines stand in for the settings, so that lines keep their numbers.
    pieces = markdown.pieces("\n" * front[0].count("\n") + text[front.end() :])
    title, sections = _sections(pieces, top)
    scenes = {HOME: settings.scene(top, None), **_scenes(sections, top)}
    question = _question(sections, top)
    _report_strays(sections, top)
    if question and question.solution and question.solution not in scenes:
        top.report(question.line, "course.error.scene", name=question.solution)
    script = _with_variants(Script(scenes, top.named("let"), question=question), top)
    # Lists read these two without parsing the file, so here they are only checked.
    top.value("kind", settings.one_of(KINDS))
    top.one("lesson")
    top.one("edition")
    top.finish()
    script = _with_spans(script, sections)
    problems += prose_problems(sections)
    return Lesson(title, tuple(sections), script, tuple(problems))


def _sections(pieces: Sequence[Piece], top: SettingsBlock) -> tuple[str, list[Section]]:
    title = ""
    if pieces and (pieces[0].kind, pieces[0].text) == ("heading", "h1"):
        title, pieces = _words(pieces[0]), pieces[1:]
    else:
        top.report(pieces[0].line if pieces else 1, "course.error.no_title")
    roles = {
        say(lang, f"course.section.{role}").casefold(): role
        for lang in LANGUAGES
        for role in _ROLES
    }
    starts = [i for i, piece in enumerate(pieces) if (piece.kind, piece.text) == ("heading", "h2")]
    sections = [Section("other", (), tuple(pieces[: starts[0] if starts else None]), 1)]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        heading = pieces[start]
        role = roles.get(" ".join(_words(heading).casefold().rstrip(":：").split()), "other")
        if role != "other" and any(section.role == role for section in sections):
            top.report(heading.line, "course.error.repeated", key=_words(heading))
            role = "other"
        sections.append(Section(role, heading.parts, tuple(pieces[start + 1 : end]), heading.line))
    return title, sections


def _words(piece: Piece) -> str:
    return "".join(part.text for part in walk(piece.parts) if not part.parts).strip()


def _scenes(sections: Sequence[Section], top: SettingsBlock) -> dict[str, SceneSettings]:
    scenes: dict[str, SceneSettings] = {}
    for section in sections:
        for fence in section.pieces:
            word, _, name = " ".join(fence.info.split()).partition(" ")
            if fence.kind != "fence" or word != "scene":
                continue
            if not name.isidentifier() or name in (HOME, ORIGINAL, *scenes):
                top.report(fence.line, "course.error.needs_name", key="scene")
                continue
            block = SettingsBlock(fence.text, fence.line + 1, top.problems)
            is_real = section.role == "real" and REAL in scenes
            scenes[name] = settings.scene(block, REAL if is_real else HOME)
            block.finish()
        if section.role == "real" and "/" not in (scenes.get(REAL, SceneSettings()).preset or ""):
            top.report(section.line, "course.error.no_real")
    if len(scenes) > MOST_SCENES:
        raise FormatError("course.error.scenes", limit=MOST_SCENES)
    return scenes


def _question(sections: list[Section], top: SettingsBlock) -> Question | None:
    """Reads the question, and takes its choices and solution out of its section's body."""
    for place, section in enumerate(sections):
        if section.role != "question":
            continue
        for at, piece in enumerate(section.body):
            asked = replace(section, body=section.body[:at], solution=section.body[at + 1 :])
            if (piece.kind, piece.info) == ("fence", "answer"):
                block = SettingsBlock(piece.text, piece.line + 1, top.problems)
                question = settings.question(block)
                if bool(question.answer) == bool(question.passes):
                    break
                sections[place] = asked
                return question
            choices = [_choice(item) for item in piece.parts if item.kind == "list_item"]
            if choices and all(choices):
                sections[place] = replace(asked, choices=tuple(c[0] for c in choices if c))
                return Question(piece.line, choices=tuple(c[1] for c in choices if c))
        top.report(section.line, "course.error.no_answer")
    return None


def _report_strays(sections: Sequence[Section], top: SettingsBlock) -> None:
    """An answer or ticked choices that no question took would be printed for all to read."""
    others = (section for section in sections if section.role != "question")
    for piece in (piece for section in others for piece in walk(section.body)):
        is_ticked = piece.kind == "list_item" and _TICKED.match(_words(piece))
        if is_ticked or (piece.kind, piece.info) == ("fence", "answer"):
            top.report(piece.line, "course.error.stray_answer")


def _choice(item: Piece) -> tuple[Choice, Rule] | None:
    if not item.parts or not item.parts[0].parts:
        return None
    (first, *rest), feedback = item.parts[0].parts, item.parts[1:]
    if first.span and first.span.is_labelled and not rest:
        return Choice(first.parts, feedback), first.span.rule
    if first.kind == "text" and (box := _BOX.match(first.text)):
        label = (replace(first, text=first.text[box.end() :]), *rest)
        return Choice(label, feedback), Rule("1 > 0" if box[1].strip() else "0 > 1", item.line)
    return None


def _with_variants(script: Script, top: SettingsBlock) -> Script:
    """Adds what differs between students: the choice of texts, and the picks."""
    home = script.scenes[HOME]
    texts = tuple(text.strip() for text in re.split("[|｜]", home.text or ""))
    if len(texts) > 1 or texts == ("any",):
        scenes = {**script.scenes, HOME: replace(home, text=None)}
        script = replace(script, scenes=scenes, texts=texts)
    return replace(script, picks=top.named("pick"), requires=top.all("require"))


def _with_spans(script: Script, sections: Sequence[Section]) -> Script:
    spans = {
        part: tuple(
            piece.span
            for section in sections
            if (section.role == "real") == (part == REAL)
            for piece in section.pieces
            if piece.span
        )
        for part in (HOME, REAL)
    }
    if len(spans[HOME]) + len(spans[REAL]) > MOST_EXPRESSIONS:
        raise FormatError("course.error.expressions", limit=MOST_EXPRESSIONS)
    return replace(script, spans=spans)


def prose_problems(sections: Sequence[Section]) -> list[Problem]:
    """Problems in formulas, links and emphasis, which leave the lesson usable."""
    problems = []
    for piece in (piece for section in sections for piece in section.pieces):
        try:
            if piece.kind in ("math", "display"):
                tex.mathml(piece.text, piece.kind == "display")
            elif piece.kind == "link" and not is_link(piece.text):
                raise FormatError("course.error.link")
            elif piece.kind == "image" and not is_file(piece.info):
                raise FormatError("course.error.image")
            elif piece.kind == "image" and not piece.text.strip():
                raise FormatError("course.error.image_text")
            elif piece.kind == "text" and _UNREAD_IMAGE.search(piece.text):
                raise FormatError("course.error.image_marks")
            elif piece.kind == "text" and "**" in piece.text:
                raise FormatError("course.error.stars")
        except AnatomyError as error:
            problems.append(Problem.of(piece.line, error))
    return problems
