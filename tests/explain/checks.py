"""What every derivation must satisfy, checked without the code that made it."""

import itertools
import math
import operator

import numpy as np

FUNCTIONS = {"ln": math.log, "max": lambda *xs: max(xs), "min": lambda *xs: min(xs)}
FUNCTIONS |= {name: getattr(math, name) for name in ("exp", "tanh", "sin", "cos", "trunc")}
BRACKETS = {"||": abs, "⌊⌋": math.floor, "⌈⌉": math.ceil}


class Unreadable(Exception):
    """Not arithmetic that a pocket calculator does: a comparison, a sorting, an infinity."""


def span(function, *ranges):
    try:
        values = [function(*corner) for corner in itertools.product(*ranges)]
    except (ArithmeticError, ValueError):
        raise Unreadable from None
    if any(isinstance(value, complex) for value in values):
        raise Unreadable
    return min(values), max(values)


def printed_range(form):
    """The values that a printed formula allows, if each number is right to its last digit."""
    if form.kind == "number":
        if not form.text.lstrip("-")[0].isdigit() or form.text.endswith("i"):
            raise Unreadable
        digits, _, power = form.text.partition("e")
        places = len(digits.partition(".")[2])
        half = 0.5 * 10.0 ** (int(power or 0) - places) if power or places >= 3 else 0
        return float(form.text) - half, float(form.text) + half
    if form.kind == "name" and form.text == "π":
        return math.pi, math.pi
    if form.kind == "row":
        return row_range(in_a_line(form))
    if form.kind in ("label", "term", "given"):
        return printed_range(form.parts[0])
    parts = [printed_range(part) for part in form.parts if part.kind != "note"]
    if form.kind == "function" and form.text in ("max", "min"):
        return tuple(FUNCTIONS[form.text](*ends) for ends in zip(*parts, strict=True))
    if form.kind == "fraction" and parts[1][0] <= 0 <= parts[1][1]:
        raise Unreadable
    function = {
        "brackets": BRACKETS.get(form.text, float),
        "function": FUNCTIONS.get(form.text),
        "fraction": operator.truediv,
        "power": operator.pow,
        "root": math.sqrt,
    }.get(form.kind)
    if function is None:
        raise Unreadable
    with_zero = [(low, 0, high) if low < 0 < high else (low, high) for low, high in parts]
    return span(function, *with_zero)


def in_a_line(form):
    """Rows within rows are printed without brackets, so they are read without them."""
    if form.kind == "term":
        return in_a_line(form.parts[0])
    return (
        [item for part in form.parts for item in in_a_line(part)] if form.kind == "row" else [form]
    )


def row_range(parts):
    """Usual precedence, left to right."""
    signs = {"+": operator.add, "−": operator.sub}
    for level in (signs, {"×": operator.mul, "/": operator.truediv, "mod": operator.mod}):
        for at in reversed(range(1, len(parts))):
            is_infix = parts[at].kind == "operator" != parts[at - 1].kind
            if is_infix and parts[at].text in level:
                sides = row_range(parts[:at]), row_range(parts[at + 1 :])
                return span(level[parts[at].text], *sides)
    if len(parts) == 1:
        return printed_range(parts[0])
    if parts[0].text == "−":
        return span(operator.neg, row_range(parts[1:]))
    raise Unreadable


def assert_adds_up(working, slack=1e-6):
    """Returns how many stages of the numeric line could be read and were checked."""
    checked = 0
    for stage in working.numeric[:-1]:
        try:
            (low, high), (least, most) = printed_range(stage), printed_range(working.numeric[-1])
        except Unreadable:
            continue
        room = slack * (1 + abs(most))
        assert low - room <= most and least <= high + room, working.numeric
        checked += 1
    return checked


def assert_derives(run, step, cell, tolerance=1e-9):
    derivation = run.explain(step, *cell)
    assert derivation.explained, (step, cell, derivation.general)
    np.testing.assert_allclose(derivation.value, run[step][cell], tolerance, tolerance)
    workings = derivation.board.working, *derivation.board.parts
    return sum(assert_adds_up(working, max(tolerance, 1e-6)) for working in workings)


def some_cells(array, count, seed=0):
    picks = np.random.default_rng(seed).permutation(array.size)[:count]
    return [tuple(map(int, np.unravel_index(flat, array.shape))) for flat in picks]


def is_explained(run, step):
    return run.explain(step, *some_cells(run[step], 1)[0]).explained
