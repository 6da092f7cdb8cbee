"""Reads a step's matrix form as a student would, from its text, and computes it with numpy.

Nothing here uses the formula trees. A vector is a row, names side by side are a matrix product,
and the functions of `BY_ROWS` work on each row.
"""

import math
import re

import numpy as np

from tests.explain.reader import CONSTANTS, stored_name
from tests.explain.reader import LEVELS as CELL_LEVELS

TOKEN = re.compile(r"Σ_\w|\d+(?:\.\d+)?(?:e[+-]\d+)?|(?:∂L/∂)?[^\W\d²³ᵀ](?:[^\W²³ᵀ]|\.)*[(\[]?|\S")
LEVELS = [*CELL_LEVELS[:-1], CELL_LEVELS[-1] | {"⊙": np.multiply}]
FENCES = {"(": (")", np.asarray), "[": ("]", lambda x: 1.0 * x), "|": ("|", np.abs)}
FENCES |= {"⌊": ("⌋", np.floor), "⌈": ("⌉", np.ceil)}
BY_ROWS = {"sum": np.sum, "mean": np.mean, "var": np.var, "max": np.max, "min": np.min}
FUNCTIONS = {
    "softmax": lambda x: np.exp(x - np.logaddexp.reduce(x, -1, keepdims=True)),
    "ReLU": lambda x: x * (x > 0),
    "SiLU": lambda x: x * (1 + np.tanh(x / 2)) / 2,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "GELU": lambda x: x * np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2,
    "Concat": lambda *blocks: np.hstack(np.atleast_2d(*blocks)),
    "round": lambda x, places: np.round(x, int(places)),
    "max": np.maximum,
    "min": np.minimum,
    "ln": np.log,
}


def gelu_by_tanh(x):
    return x / (1 + np.exp(-math.sqrt(8 / math.pi) * x * (1 + 0.044715 * x**2)))


class Reader:
    """Computes as it parses. `lookup` gives the array or the number that a name stands for."""

    def __init__(self, text, lookup, functions):
        self.tokens, self.at = [*TOKEN.findall(text), ""], 0
        self.lookup, self.functions, self.letters = lookup, functions, {}

    def take(self, *wanted):
        self.at += (found := self.tokens[self.at] in wanted)
        return self.tokens[self.at - 1] if found else None

    def expression(self, level=0):
        if level == len(LEVELS):
            return -self.expression(level) if self.take("-") else self.product()
        value = self.expression(level + 1)
        while sign := self.take(*LEVELS[level]):
            value = 1.0 * LEVELS[level][sign](value, self.expression(level + 1))
        return value

    def product(self):
        value = self.power()
        while re.match(r"(?!mod$)[\w(\[⌊⌈∂]", self.tokens[self.at]):
            other = self.power()
            value = value @ other if np.ndim(value) else value * other  # as in 8h
        return value

    def power(self):
        value = self.atom()
        while sign := self.take("ᵀ", "²", "³", "^"):
            exponent = self.atom() if sign == "^" else {"²": 2, "³": 3}.get(sign)
            value = value.T if sign == "ᵀ" else value**exponent
        return value

    def atom(self):
        token = self.take(self.tokens[self.at])
        if token in FENCES:
            value = FENCES[token][1](self.expression())
            assert self.take(FENCES[token][0])
            return value
        if token in "√¬":
            return np.sqrt(self.power()) if token == "√" else 1.0 * (self.power() == 0)
        if token[0].isdigit():
            return np.float64(token)
        if token.startswith("Σ_"):
            return self.sum(token[2:])
        if token.endswith("("):
            return self.call(token[:-1])
        if token in self.letters:
            return self.letters[token]
        value = np.asarray(self.lookup(token.rstrip("[")))
        value = (value[self.index()] if token.endswith("[") else value).astype(float)
        assert value.ndim <= 2, token
        return value[None] if value.ndim == 1 else value

    def sum(self, letter):
        """Over the first axis of the arrays that the letter indexes."""
        start, terms = self.at, []
        first = self.tokens[self.tokens.index(letter, start) - 1]
        for place in range(len(self.lookup(first.rstrip("[")))):
            self.at, self.letters[letter] = start, place
            terms.append(self.atom())
        return sum(terms)

    def call(self, name):
        start, args = self.at, [self.expression()]
        while self.take(","):
            if self.take("…"):  # A[0], …, A[11]
                last = int(self.tokens[self.at + 2])
                args += list(self.lookup(self.tokens[start][:-1])[1:last])
            else:
                args.append(self.expression())
        assert self.take(")")
        if name in BY_ROWS and len(args) == 1:
            return BY_ROWS[name](*args, axis=-1, keepdims=True)
        return (self.functions.get(name) or getattr(np, name))(*args)

    def index(self):
        def whole(end):
            return None if self.tokens[self.at] in end else np.asarray(self.expression(), int)

        items = []
        while not items or self.take(","):
            start = whole(":")
            if self.take(":"):
                items.append(slice(start, whole(",]")))
            else:  # a look-up by a vector gives a row for each of its entries
                is_vector = start.ndim == 2 and len(start) == 1 and self.last_rank() == 1
                items.append(start[0] if is_vector else start)
        assert self.take("]")
        return tuple(items)

    def last_rank(self):
        name = next(t for t in self.tokens[self.at - 1 :: -1] if re.match(r"[^\W\d]", t))
        return np.ndim(self.lookup(name.rstrip("[")))


def assert_matrix_reads(run, step, numbers, tolerance=1e-9):
    """Whether the step has a matrix form. If it has, that gives the whole of the step's array."""
    expected, entry = run[step], run.entry(step)
    derivation = run.explain(step, *[0] * expected.ndim)
    if not derivation.matrix:
        return False
    notes = " ".join(derivation.board.matrix.notes)
    left, _, right = derivation.matrix.partition(" = ")
    letters = re.findall(r"\w+", left.partition("[")[2])
    ids = run.ids.get(entry.name.partition(".")[0])
    functions = FUNCTIONS | ({"GELU": gelu_by_tanh} if "tanh approximation" in notes else {})
    functions["onehot"] = lambda rows: np.eye(numbers["words"])[np.ravel(rows).astype(int)]
    assert letters or math.prod(expected.shape[:-2]) == 1 or "for each" in notes

    for lead in np.ndindex(expected.shape[:-2]):

        def lookup(name, lead=lead):
            sources = [read for read in entry.reads if f".{read}".endswith(f".{stored_name(name)}")]
            if not sources:
                places = dict(zip(letters, lead, strict=False))
                return {**CONSTANTS, "ids": ids, **numbers, **places}[name]
            array = run[min(sources, key=lambda read: (not is_beside(read, entry), read))]
            return array[lead] if lead and not letters and array.ndim > 2 else array

        reader = Reader(right, lookup, functions)
        with np.errstate(all="ignore"):
            value = reader.expression()
        assert reader.tokens[reader.at] == "", derivation.matrix
        wanted = expected[lead]
        value = np.ravel(value) if wanted.ndim == 1 else np.atleast_2d(value)
        assert value.shape == wanted.shape, derivation.matrix
        np.testing.assert_allclose(value, wanted, tolerance, tolerance, err_msg=derivation.matrix)
    return True


def is_beside(name, entry):
    return name.rpartition(".")[0] == entry.name.rpartition(".")[0]
