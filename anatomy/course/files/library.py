"""Lists the files of a course's folder: lessons, exercises and pages of the guide."""

import re
import unicodedata
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from anatomy.core.catalogue import LANGUAGES, Language, say
from anatomy.core.course_settings import course_settings
from anatomy.core.errors import FormatError
from anatomy.core.paths import PRESETS
from anatomy.core.types import Design
from anatomy.course.files.lesson import KINDS, LONGEST
from anatomy.course.files.normalise import tidied, unquoted

Category = Literal["lesson", "exercise", "guide"]

LARGEST = 4 * LONGEST  # bytes

FOLDERS: dict[Category, tuple[str, str]] = {
    "lesson": ("lessons", ""),
    "exercise": ("lessons", "exercises"),
    "guide": ("guide", ""),
}
_TITLE = re.compile(r"^# +(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    category: Category
    id: str
    text: str
    is_own: bool = False  # written in the page, or brought by a link or file
    design: Design = field(default_factory=Design)  # the model that it was written on
    file: str = ""  # under presets/, unless it is the reader's own

    @property
    def title(self) -> str:
        """The first heading. The file is not parsed, so that a list of titles is quick."""
        found = _TITLE.search(tidied(self.text))
        return found[1].strip() if found else self.id

    @property
    def has_question(self) -> bool:
        """Found without parsing the file. A tour has no question, and so earns no mark."""
        titles = "|".join(re.escape(say(lang, "course.section.question")) for lang in LANGUAGES)
        return bool(re.search(rf"(?im)^## +[*_]*({titles})[*_:： #]*$", tidied(self.text)))

    @property
    def kind(self) -> str:
        return self._setting("kind") if self._setting("kind") in KINDS else ""

    @property
    def practises(self) -> str:
        """The id of an exercise's lesson."""
        return self._setting("lesson")

    @property
    def edition(self) -> str:
        """Named by a translation that asks another question, whose answers are kept apart."""
        return self._setting("edition")

    def _setting(self, key: str) -> str:
        found = re.search(rf"^{key} *[:：](.*)", _TITLE.split(self.text, 1)[0], re.MULTILINE)
        return unquoted(unicodedata.normalize("NFKC", found[1]).strip()) if found else ""

    @property
    def mark(self) -> str:
        """A checksum of the text."""
        return str(zlib.crc32(self.text.encode()))

    @property
    def name(self) -> str:
        """Unique in a course, and the same in each language."""
        return f"{self.category} {self.id}"


@cache
def items(category: Category, lang: Language) -> dict[str, Item]:
    top, inner = FOLDERS[category]
    # The folder itself holds lessons written for every language. Later folders take precedence.
    folders = [*(other for other in reversed(LANGUAGES) if other != lang), "", lang]
    paths = {
        id_of(path): path
        for folder in folders
        for path in sorted((PRESETS / top / folder / inner).glob("[!.]*.md"))
    }
    found = [
        Item(category, id, text_of(paths[id]), file=paths[id].relative_to(PRESETS).as_posix())
        for id in sorted(paths, key=by_number)
    ]
    chosen = course_settings().lessons
    if chosen and category != "guide":  # exercises follow their lessons
        places = {id: place for place, id in enumerate(chosen)}
        found.sort(
            key=lambda x: places.get(x.id if category == "lesson" else x.practises, len(places))
        )
    return {item.id: item for item in found}


def by_number(id: str) -> tuple[bool, int, str]:
    """A sort key: numbers in order, and then names."""
    return not id.isdecimal(), int(id) if id.isdecimal() else 0, id


def editions(item: Item) -> list[Item]:
    """The item, and then its translations that ask other questions."""
    found = {item.edition: item}
    for lang in () if item.is_own else LANGUAGES:
        if other := items(item.category, lang).get(item.id):
            found.setdefault(other.edition, other)
    return list(found.values())


def first(lang: Language) -> Item | None:
    return next(iter(items("lesson", lang).values()), None)


def id_of(path: Path) -> str:
    """`07-softmax.md` is "7"."""
    number = re.match(r"[0-9]{1,4}(?=-|$)", path.stem)
    return str(int(number[0])) if number else unicodedata.normalize("NFC", path.stem)


def text_of(path: Path) -> str:
    if path.stat().st_size > LARGEST:
        raise FormatError("course.error.long", limit=LONGEST)
    return decoded(path.read_bytes(), path.name)


def decoded(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FormatError("course.error.encoding", file=name) from error
