"""Parses a lesson's expressions into trees. The language has no loops, attributes or imports."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from anatomy.core.errors import FormatError
from anatomy.core.names import gradient_name, is_gradient

LONGEST = 400
DEEPEST = 24

Kind = Literal["number", "name", "word", "list", "call", "keyword", "index", "range", "at", "chain"]

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![\w.∂]))
    | (?P<name>∂?\w+(?:\.∂?\w+)*(?:\#\d{1,3})?)
    | (?P<word>"[^"]*"|'[^']*')
    | (?P<sign>[=!<>+]=|[-+*/^<>()\[\],:@=])
    )""",
    re.VERBOSE,
)
_AS_TYPED = str.maketrans("−、×“”「」‘’", '-,*""""\'\'')
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")
# From the loosest to the tightest. A prefix binds the operators of its own level and tighter.
_LEVELS = (("or",), ("and",), COMPARISONS, ("+", "-"), ("*", "/"), ("^",))
_PREFIXES = {"not": 2, "-": 5}


@dataclass(frozen=True)
class Expression:
    """An operator is a call by its sign. A chain is comparisons that must all hold."""

    kind: Kind
    text: str = ""
    parts: tuple["Expression", ...] = ()


@lru_cache(maxsize=2048)
def parse(source: str) -> Expression:
    parser = _parser(source)
    tree = parser.expression(0)
    parser.expect("")
    return tree


def parse_assignment(source: str) -> tuple[Expression, str, Expression]:
    """The target, the sign and the value of `a = b`. The sign is "" if there is none."""
    parser = _parser(source)
    target = parser.operand()
    if parser.text not in ("=", "==", "+="):
        return target, "", target
    sign, value = parser.take(), parser.expression(0)
    parser.expect("")
    return target, sign.replace("==", "="), value


def _parser(source: str) -> "_Parser":
    if len(source) > LONGEST:
        raise FormatError("course.error.long_expression", limit=LONGEST)
    return _Parser(unicodedata.normalize("NFKC", source).translate(_AS_TYPED).strip())


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.depth = 0
        self.start = self.end = 0  # of the token that comes next
        self.kind = self.text = ""
        self.take()

    def take(self) -> str:
        taken, self.start = self.text, self.end
        match = _TOKEN.match(self.source, self.start)
        if match and match.lastgroup:
            self.kind, self.text, self.end = match.lastgroup, match[match.lastgroup], match.end()
        elif self.start == len(self.source):
            self.kind = self.text = ""
        else:
            raise self.unexpected()
        return taken

    def skip(self, text: str) -> bool:
        found = self.text == text
        if found:
            self.take()
        return found

    def expect(self, text: str) -> None:
        if not self.skip(text):
            raise self.unexpected()

    def unexpected(self) -> FormatError:
        rest = self.source[self.start :].strip()
        key = "course.error.syntax" if rest else "course.error.unfinished"
        return FormatError(key, source=self.source, rest=rest[:20])

    def expression(self, least: int) -> Expression:
        """Operands joined by the operators of level `least` and tighter."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise FormatError("course.error.deep")
        left = self.operand()
        while (level := _level(self.text)) >= least:
            if self.text in COMPARISONS:
                left = self.chain(left, level)
            else:
                sign = self.take()
                left = Expression("call", sign, (left, self.expression(level + (sign != "^"))))
        self.depth -= 1
        return left

    def chain(self, left: Expression, level: int) -> Expression:
        links = []
        while self.text in COMPARISONS:
            sign, right = self.take(), self.expression(level + 1)
            links.append(Expression("call", sign, (left, right)))
            left = right
        return links[0] if len(links) == 1 else Expression("chain", "", tuple(links))

    def operand(self) -> Expression:
        if self.text in _PREFIXES:
            sign = self.take()
            name = "negative" if sign == "-" else sign
            return Expression("call", name, (self.expression(_PREFIXES[sign]),))
        start = self.start
        node = self.atom()
        while self.text in ("[", "@"):
            if self.take() == "@":
                node = Expression("at", self.name(), (node,))
            else:
                indices = self.items("]")
                node = Expression(
                    "index", self.source[start : self.start].strip(), (node, *indices)
                )
        return node

    def atom(self) -> Expression:
        if self.kind == "number":
            return Expression("number", self.take())
        if self.kind == "word":
            return Expression("word", self.take()[1:-1])
        if self.skip("["):
            return Expression("list", "", self.items("]"))
        if self.skip("@"):
            return Expression("at", self.name())
        if self.skip("("):
            inner = self.expression(0)
            self.expect(")")
            return inner
        name = self.name()
        if name == "grad" and self.skip("("):
            return _gradient(*self.items(")"))
        return (
            Expression("call", name, self.items(")"))
            if self.skip("(")
            else Expression("name", name)
        )

    def name(self) -> str:
        if self.kind != "name":
            raise self.unexpected()
        return self.take()

    def items(self, closing: str) -> tuple[Expression, ...]:
        items: list[Expression] = []
        while not self.skip(closing):
            if items:
                self.expect(",")
            items.append(self.item())
        return tuple(items)

    def item(self) -> Expression:
        """An argument or an index: `x`, `name=x`, or a range such as `:` and `8:12`."""
        first = Expression("word") if self.text == ":" else self.expression(0)
        if self.skip(":"):
            last = Expression("word") if self.text in (",", "]") else self.expression(0)
            return Expression("range", "", (first, last))
        if first.kind == "name" and self.skip("="):
            return Expression("keyword", first.text, (self.expression(0),))
        return first


def _gradient(*given: Expression) -> Expression:
    """`grad(0.W_Q)` is the array `0.∂W_Q`, and `grad(0.W_Q[2, 1])` is a cell of it."""
    match given:
        case [Expression("name", name)] if not is_gradient(name):
            return Expression("name", gradient_name(name))
        case [Expression("index", source, (array, *indices))]:
            return Expression("index", f"grad({source})", (_gradient(array), *indices))
    raise FormatError("gradients.error.grad")


def _level(sign: str) -> int:
    return next((level for level, signs in enumerate(_LEVELS) if sign in signs), -1)
