"""Puts a cell's derivation on the board, after checking it against the cell."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from weakref import WeakKeyDictionary

from anatomy.core.catalogue import Language, say
from anatomy.core.names import LOSS_PATH, as_derivative, shortest
from anatomy.core.types import Cell, Math, Working
from anatomy.explain.arithmetic import Filler
from anatomy.explain.evaluate import Evaluator
from anatomy.explain.expression import Expr, Given, Number, Read, Reduce, Series, Var, walk
from anatomy.explain.formula import Formula, Formulas
from anatomy.explain.letters import letters
from anatomy.explain.notation import Notation, figure, operator, row
from anatomy.explain.precision import digits_needed
from anatomy.trace.graph import is_shown, reads
from anatomy.trace.nodes import Input, Node, Opaque, Step

# The word and the description of a place along an axis, from (node, axis, the cell's index).
Words = Callable[[Node, int, tuple[int, ...]], tuple[str, str]]

_MAX_PARTS = 4  # on the board at once; the rest open from their links
_MAX_NAMED_OPERANDS = 8  # in the second line; beyond that it keeps its Σ
_GENERAL: WeakKeyDictionary[Formula, Math] = WeakKeyDictionary()  # the same for every cell


class Writer:
    """Writes the lines of one step and its parts."""

    def __init__(
        self, formulas: Formulas, words: Words, lang: Language, full: bool = False, digits: int = 3
    ):
        self.formulas, self.words, self.lang, self.full = formulas, cache(words), lang, full
        self.digits = digits
        self.evaluator = Evaluator()
        self._names: dict[Node, str] = {}
        self._unworded: set[tuple[Node, int, int]] = set()  # as (node, axis, place)
        self._peers = [node.name for node in (formulas.step, *reads(formulas.step))]

    def workings(self, target: Node, cell: tuple[int, ...]) -> list[Working]:
        """The target's lines, then those of one cell of each part that they use."""
        workings: list[Working] = []
        waiting, seen = deque([(target, cell)]), {target}
        if isinstance(target, Step) and target.replaced in self.formulas.names:
            waiting.append((target.replaced, cell))
            seen.add(target.replaced)
        while waiting and len(workings) <= _MAX_PARTS:
            working, filled = self._working(*waiting.popleft())
            workings.append(working)
            for read in _operands(*filled):
                if (
                    self.formulas.is_part(read.node)
                    and read.node not in seen
                    and _cell(read) is not None
                ):
                    seen.add(read.node)
                    waiting.append((read.node, _cell(read) or ()))
        return workings

    def _working(self, node: Node, cell: tuple[int, ...]) -> tuple[Working, list[Expr]]:
        """A cell's lines, and the expressions they use. A sum of zeros gives its first term."""
        formula = self.formulas.of(node, cell)
        filler = Filler(self.evaluator, self._about, self.full)
        places = formula.places(cell)
        filled = filler.filled(formula.body, places)
        left = Read(node, tuple(map(Number, cell)))
        self._keep_one_word(Read(node, formula.index), formula.body, places)
        value = self.evaluator.array(node)[cell].item()
        result = Math("number", answer(value, self.digits))
        chain = [self._in_numbers(stage, filler, value) for stage in filler.stages(filled)]
        chain.append(result)
        looks = [_digits(form) for form in chain]
        numeric = [form for k, form in enumerate(chain) if looks[k] not in looks[:k]]
        if len(numeric) > 1 and numeric[-2].kind == "number":  # it is the result already
            numeric[-2:] = [result._replace(link=numeric[-2].link)]
        sums = [part for part in walk(filled) if isinstance(part, Series)]
        if formula not in _GENERAL:
            _GENERAL[formula] = _equation(
                self._notation(False), Read(node, formula.index), formula.body
            )
        lines = _GENERAL[formula], _equation(self._notation(True), left, filled), tuple(numeric)
        empty = [series.whole for series in sums if not series.terms]
        firsts = [filler.filled(whole.body, dict.fromkeys(whole.over, 0)) for whole in empty]
        counts = sum(series.zeros for series in sums), sum(series.folded for series in sums)
        return Working(*lines, *counts), [filled, *firsts]

    def _keep_one_word(self, left: Read, right: Expr, places: dict[Var, int]) -> None:
        """A letter becomes one word. An operand with another word in that row shows its number."""
        first: dict[Var, str] = {}
        for read in _operands(left, right):
            known = tuple(places.get(at, -1) if type(at) is Var else -1 for at in read.index)
            for axis, at in enumerate(read.index):
                if type(at) is Var and at in places:
                    word = self.words(read.node, axis, known)[0]
                    if word and first.setdefault(at, word) != word:
                        self._unworded.add((read.node, axis, places[at]))

    def _in_numbers(self, stage: Expr, filler: Filler, result: complex) -> Math:
        digits = digits_needed(stage, filler.value, result, self.digits)
        read = partial(self._value, digits)
        return Notation(read, lambda _: True, self._rest, times="×", digits=digits).value(stage)

    def name(self, node: Node) -> str:
        """Short within the step's own block, and in full for what comes from another."""
        if node not in self._names:
            self._names[node] = as_derivative(self._name(node))
        return self._names[node]

    def _name(self, node: Node) -> str:
        if isinstance(node, Input):
            return node.name.rpartition(".")[2]
        if not is_shown(node):
            name = self.formulas.names.get(node) or node.name
            return f"■{name}" if isinstance(node, Opaque) else name
        own, theirs = (f"{n.name.rpartition('.')[0]}." for n in (self.formulas.step, node))
        is_near = own.startswith(theirs) or theirs.startswith(own) or theirs == "."
        is_near |= f"{LOSS_PATH}." in (own, theirs)
        short = shortest(node.name, self._peers)
        is_letter = not node.shape and short in letters(self.formulas.step)
        return short if is_near and "." not in short and not is_letter else node.name

    def _notation(self, with_words: bool) -> Notation:
        """The notation of the substituted line (`with_words`), or of the general line."""
        operand = partial(self._operand, with_words)
        return Notation(operand, _is_short, self._rest, symbols=not with_words)

    def _rest(self, count: int) -> str:
        return say(self.lang, "board.rest", count=f"{count:,}")

    def _link(self, read: Read) -> Cell | None:
        cell, step = _cell(read), self.formulas.step
        if cell is not None and self.formulas.is_part(read.node):
            return Cell(f"{step.name}:{self.formulas.names[read.node]}", cell)
        return Cell(read.node.name, cell) if cell is not None and is_shown(read.node) else None

    def _operand(self, with_words: bool, read: Read) -> Math:
        node, known, places = read.node, _known(read), []
        for axis, place in enumerate(read.index):
            if node in self.formulas.names and self.formulas.is_idle(node, axis):
                continue
            is_worded = type(place) is Number and (node, axis, known[axis]) not in self._unworded
            word = self.words(node, axis, known)[0] if with_words and is_worded else ""
            places.append(Math("word", word) if word else self._notation(with_words).write(place))
        name, link = self.name(node), self._link(read) if with_words else None
        if places:
            return Math("indexed", parts=(Math("name", name), *places), link=link)
        return Math("name", name, link=link)

    def _value(self, digits: int, read: Read) -> Math:
        if (cell := _cell(read)) is None:  # inside a sorting, which is not written out
            return self._operand(True, read)
        value = self.evaluator.array(read.node)[cell].item()
        return Math("number", figure(value, digits=digits), link=self._link(read))

    def _about(self, whole: Reduce, term: Expr) -> str:
        """What a term of a sum is about: the name of its place, such as a token or a feature."""
        for general, read in zip(_operands(whole.body), _operands(term), strict=False):
            if general.node is read.node and _cell(read) is not None:
                for axis, place in enumerate(general.index):
                    if place is whole.over[-1] and any(
                        said := self.words(read.node, axis, _known(read))
                    ):
                        return said[0] or said[1]
        return ""


def answer(value: complex, digits: int) -> str:
    """A result. With three decimals it is what its heatmap shows."""
    is_rounded = isinstance(value, float) and 5e-4 <= abs(value) < 1e7
    return f"{value:.{digits}f}" if is_rounded else figure(value, digits=digits)


def _equation(notation: Notation, left: Expr, right: Expr) -> Math:
    return row(notation.write(left)._replace(link=None), operator("="), notation.value(right))


def _operands(*exprs: Expr) -> Iterator[Read]:
    for expr in exprs:
        for part in walk(expr):
            if type(part) is Read:
                yield part
            elif type(part) is Given:
                yield from _operands(part.condition)


def _cell(read: Read) -> tuple[int, ...] | None:
    return _known(read) if all(type(place) is Number for place in read.index) else None


def _known(read: Read) -> tuple[int, ...]:
    """The index, with -1 for what is still a letter."""
    return tuple([int(place.value) if type(place) is Number else -1 for place in read.index])


def _is_short(series: Series) -> bool:
    """A few operands, or products of them, are written out by name."""
    operands = sum(1 for _ in _operands(*series.terms))
    body = series.whole.body
    is_plain = all(type(factor) is Read for factor in getattr(body, "args", (body,)))
    return is_plain and 0 < operands <= _MAX_NAMED_OPERANDS and not series.folded


def _digits(form: Math) -> str:
    """What a stage says, without its links and notes: a stage that repeats another is dropped."""
    own = "" if form.kind == "term" else form.text.replace("−", "-")
    return own + "".join(map(_digits, form.parts))
