"""Reads numbers and lists as people type them: full-width, with a decimal comma, − or %."""

import math
import re
import unicodedata
from collections.abc import Collection

from anatomy.core.errors import SettingError

LONGEST = 1000

# A Japanese keyboard gives ー for the minus key, and 。 and 、 for the point and the comma.
_SIGNS = str.maketrans("−‐‒–—ー。、", "------.,")
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
_BRACKETS = "[](){}「」『』\"'“”‘’ "
# What people put between the items of a list, and around one.
_AND = r"\band\b|&|それと|そして|それから|および|及び|ならびに|並びに|と|や"
_BETWEEN = re.compile(rf"{_AND}|[/+.()\[\]『』]")
_BEFORE = r"(?:(?:rows?|no|#|行) ?)?"
_AFTER = r"(?: ?(?:番目?|行目?))?"


def number(text: str) -> float:
    """`０，５`, `50%`, `1/2` and `5e-1` all give 0.5. `1,500` is refused as ambiguous."""
    plain = re.sub(r"(?<=[-+/]) | (?=[%/])", "", _plain(text).translate(_SIGNS).lower())
    if not plain:
        raise SettingError("input.empty")
    top, slash, bottom = plain.removesuffix("%").partition("/")
    divisor = (_decimal(bottom, text) if slash else 1) * (100 if plain.endswith("%") else 1)
    value = _decimal(top, text) / divisor if divisor else math.inf
    if not math.isfinite(value):
        raise SettingError("input.infinite", text=text.strip())
    return value


def whole(text: str) -> int:
    """Reads an integer. Here `1,500` can only mean fifteen hundred."""
    plain = _plain(text).translate(_SIGNS)
    if _GROUPED.fullmatch(plain):
        plain = plain.replace(",", "")
    if re.fullmatch(r"[+-]?\d{1,30}", plain, re.ASCII):
        return int(plain)  # exact, however large
    if plain and not re.search(r"\d", plain):  # the advice for numbers suggests fractions
        raise SettingError("input.whole", text=text.strip()[:40])
    value = number(text)
    if not value.is_integer():
        raise SettingError("input.whole", text=text.strip())
    return int(value)


def numbers(text: str) -> list[float]:
    """Numbers with spaces or semicolons between them, or else with commas."""
    plain = re.sub(r"(?<=[-+]) | (?=%)", "", _plain(text).strip(_BRACKETS).translate(_SIGNS))
    plain = re.sub(rf",? ?(?:{_AND}) ?", ", " if " " in plain else ",", plain)
    spaced = re.split(r",? ?[; ] ?", plain)
    return [number(part) for part in (spaced if len(spaced) > 1 else plain.split(","))]


def words(text: str) -> list[str]:
    """Words with spaces, commas or dots between them, each with or without quotation marks."""
    parts = re.split(r"[ ,;、。・「」]+", _plain(text))
    return [word for part in parts if (word := part.strip(_BRACKETS))]


def listed(text: str, names: Collection[str]) -> list[str] | None:
    """The names in a list such as `本と小説` or `5, 6 and 10`, or None if it holds anything else.

    Names have no spaces. They may be typed with spaces in them or none between them, except that
    numbers must be whole and apart, or `12` would pass for 1 and 2.
    """
    patterns = {
        name: re.compile(
            rf"{_BEFORE}(?<!\d){name}(?!\d){_AFTER}"
            if name.isdecimal()
            else " ?".join(map(re.escape, name))
        )
        for name in names
    }
    found: list[str] = []
    at, is_open = 0, False
    while at < len(text):
        ends = [(m.end(), name) for name, each in patterns.items() if (m := each.match(text, at))]
        if found and (between := _BETWEEN.match(text, at)):
            ends.append((between.end(), ""))
        if not ends:
            return None
        at, name = max(ends)
        found += filter(None, [name])
        # A last と joins nothing: it is one more word.
        is_open = not name and text[at - 1].isalpha()
        at += text[at : at + 1] == " "
    return None if is_open else found


def is_unicode(text: str) -> bool:
    """False for a text with half of a surrogate pair, which JSON and a browser can both hold."""
    return text.isascii() or text.encode(errors="ignore").decode() == text


def _plain(text: str) -> str:
    if len(text) > LONGEST:
        raise SettingError("input.long", limit=LONGEST)
    # NFKC would turn 2² into 22 and 1½ into 11⁄2, so those signs are left to be refused.
    parts = re.split(r"([²³¹⁰⁴-⁹¼-¾⅐-⅞])", text)
    parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
    visible = (sign for sign in "".join(parts) if unicodedata.category(sign) != "Cf")
    return " ".join("".join(visible).split())


def _decimal(plain: str, text: str) -> float:
    if _EITHER.fullmatch(plain):
        point, grouped = plain.replace(",", "."), plain.replace(",", "")
        raise SettingError("input.ambiguous", text=text.strip(), point=point, grouped=grouped)
    if _GROUPED.fullmatch(plain):
        return float(plain.replace(",", ""))
    if _DECIMAL.fullmatch(plain):
        return float(plain.replace(",", "."))
    raise SettingError("input.number", text=text.strip()[:40])
