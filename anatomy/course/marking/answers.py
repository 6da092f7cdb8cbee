"""Marks an answer, as it was typed, against a question's key."""

from collections.abc import Sequence
from dataclasses import dataclass

from anatomy.core import user_input
from anatomy.core.catalogue import Language, say
from anatomy.core.errors import SettingError
from anatomy.course.files.script import Key
from anatomy.runtime.cells import plain


@dataclass(frozen=True)
class Verdict:
    is_right: bool
    hint: str = ""


def tolerance(digits: int) -> float:
    """One unit of the last decimal, since students work from rounded cells. Counts are exact."""
    return 10.0**-digits if digits else 0.5


def mark(key: Key, answer: str, lang: Language) -> Verdict:
    """Raises SettingError for what is not an answer at all, which does not count as a try."""
    if key.kind == "design":
        return Verdict(all(key.passed))
    if key.kind == "choice":
        return Verdict(float(user_input.whole(answer)) == key.values[0])
    if key.kind == "places":
        return _places(key, answer, lang)
    given = _numbers(key, answer)
    if _near(given, key.values, key.digits):
        return Verdict(True)
    hints = [s.message.text(lang) for s in key.slips if _near(given, s.values, key.digits)]
    if key.digits and _near([x / 100 for x in given], key.values, key.digits) and any(key.values):
        hints.append(say(lang, "course.slip.percent"))
    if key.digits > 1 and all(x == round(v, 1) for x, v in zip(given, key.values, strict=True)):
        hints.append(say(lang, "course.slip.rounded", digits=key.digits))
    return Verdict(False, hints[0] if hints else "")


def _numbers(key: Key, answer: str) -> list[float]:
    if len(key.values) == 1:
        return [_number(answer, key)]
    given = user_input.numbers(answer)
    if len(given) != len(key.values):
        raise SettingError("course.error.count", given=len(given), count=len(key.values))
    return given


def _number(answer: str, key: Key) -> float:
    """Where a count is asked for, `1,500` is not ambiguous."""
    try:
        return user_input.number(answer)
    except SettingError:
        if key.digits:
            raise
        return float(user_input.whole(answer))


def _near(given: Sequence[float], values: Sequence[float], digits: int) -> bool:
    pairs = zip(given, values, strict=False)
    limit = tolerance(digits) + (1e-9 if digits else 0)
    return len(given) == len(values) and all(abs(a - b) < limit for a, b in pairs)


def _places(key: Key, answer: str, lang: Language) -> Verdict:
    text = " ".join(_folded(answer))
    if not text:
        raise SettingError("course.error.no_words")
    places: dict[str, set[int]] = {}
    for number, names in enumerate(key.places):
        for name in filter(None, names):
            places.setdefault("".join(_folded(name)) or plain(name), set()).add(number)
    given = user_input.listed(text, places)
    if given is None:
        return Verdict(False, say(lang, "course.slip.extra") if len(key.places) > 1 else "")
    is_right = len(set().union(*map(places.__getitem__, given))) == len(key.places)
    return Verdict(is_right, "" if is_right else say(lang, "course.slip.missing"))


def _folded(text: str) -> list[str]:
    return [word.casefold().strip("␣.") for word in user_input.words(text)]
