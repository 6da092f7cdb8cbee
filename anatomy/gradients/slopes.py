"""The derivative of each elementwise operation."""

import math
from collections.abc import Callable

from anatomy.trace.graph import is_shown, upstream
from anatomy.trace.nodes import Constant, Elementwise, Node, Opaque, Outside
from anatomy.trace.terms import Symbolic

# g times the derivative by one arg, from g, the result y, and the args.
Slope = Callable[..., Symbolic]


def _of_base(g: Symbolic, y: Symbolic, base: Symbolic, exponent: Symbolic) -> Symbolic:
    if exponent.number == 0.5:
        return g / (2 * y)
    if exponent.number == 0:
        return g * 0
    lowered = exponent - 1 if exponent.number is None else exponent.number - 1
    return g * exponent * base**lowered


def _winner(test: str) -> tuple[Slope, Slope]:
    """For maximum and minimum. A tie goes to a constant, as in ReLU, or else to the first arg."""

    def first(g: Symbolic, y: Symbolic, a: Symbolic, b: Symbolic) -> Symbolic:
        is_constant = not any(map(is_shown, upstream(b.node)))
        return g * a.call(test if is_constant else f"{test}_equal", b)

    return first, lambda g, y, a, b: g * b.call(test, a)


def _erf_slope(x: Symbolic) -> Symbolic:
    return x.of(2) / x.of(Constant.of("π", math.pi)).call("sqrt") * (-(x**2)).call("exp")


def _ln(g: Symbolic, number: int) -> Symbolic:
    return g.of(number).call("log")


# One slope for each arg. None where a small change of that arg changes nothing.
SLOPES: dict[str, tuple[Slope | None, ...]] = {
    "add": (lambda g, *_: g, lambda g, *_: g),
    "subtract": (lambda g, *_: g, lambda g, *_: -g),
    "multiply": (lambda g, y, a, b: g * b, lambda g, y, a, b: g * a),
    "divide": (lambda g, y, a, b: g / b, lambda g, y, a, b: -(g * a / b**2)),
    "negative": (lambda g, *_: -g,),
    "reciprocal": (lambda g, y, x: -(g / x**2),),
    "square": (lambda g, y, x: g * 2 * x,),
    "sqrt": (lambda g, y, x: g / (2 * y),),
    "cbrt": (lambda g, y, x: g / (3 * y**2),),
    "exp": (lambda g, y, x: g * y,),
    "exp2": (lambda g, y, x: g * y * _ln(g, 2),),
    "expm1": (lambda g, y, x: g * x.call("exp"),),
    "log": (lambda g, y, x: g / x,),
    "log1p": (lambda g, y, x: g / (1 + x),),
    "log2": (lambda g, y, x: g / (x * _ln(g, 2)),),
    "log10": (lambda g, y, x: g / (x * _ln(g, 10)),),
    "logaddexp": (
        lambda g, y, a, b: g * (a - y).call("exp"),
        lambda g, y, a, b: g * (b - y).call("exp"),
    ),
    "sin": (lambda g, y, x: g * x.call("cos"),),
    "cos": (lambda g, y, x: -(g * x.call("sin")),),
    "tan": (lambda g, y, x: g * (1 + y**2),),
    "sinh": (lambda g, y, x: g * x.call("cosh"),),
    "cosh": (lambda g, y, x: g * x.call("sinh"),),
    "tanh": (lambda g, y, x: g * (1 - y**2),),
    "arcsin": (lambda g, y, x: g / (1 - x**2).call("sqrt"),),
    "arccos": (lambda g, y, x: -(g / (1 - x**2).call("sqrt")),),
    "arctan": (lambda g, y, x: g / (1 + x**2),),
    "arcsinh": (lambda g, y, x: g / (1 + x**2).call("sqrt"),),
    "arctanh": (lambda g, y, x: g / (1 - x**2),),
    "arctan2": (
        lambda g, y, a, b: g * b / (a**2 + b**2),
        lambda g, y, a, b: -(g * a / (a**2 + b**2)),
    ),
    "hypot": (lambda g, y, a, b: g * a / y, lambda g, y, a, b: g * b / y),
    "erf": (lambda g, y, x: g * _erf_slope(x),),
    "erfc": (lambda g, y, x: -(g * _erf_slope(x)),),
    "maximum": _winner("greater"),
    "minimum": _winner("less"),
    "where": (
        None,
        lambda g, y, test, a, b: test.call("where", g, 0),
        lambda g, y, test, a, b: test.call("where", 0, g),
    ),
    "remainder": (lambda g, *_: g, lambda g, y, a, b: -(g * a.call("floor_divide", b))),
    **dict.fromkeys(("power", "float_power"), (_of_base, lambda g, y, a, b: g * y * a.call("log"))),
    **dict.fromkeys(("absolute", "fabs"), (lambda g, y, x: g * x.call("sign"),)),
    **dict.fromkeys(("positive", "float16", "real"), (lambda g, *_: g,)),
    **dict.fromkeys(("sign", "floor", "ceil", "trunc", "rint"), (None,)),
    **dict.fromkeys(("round", "floor_divide"), (None, None)),
}


def is_continuous(node: Node) -> bool:
    """Whole numbers and truth values have no gradient."""
    return node.dtype.kind in "fc"


def is_complex(node: Node) -> bool:
    return any(each.dtype.kind == "c" for each in (node, *node.args))


def has_rule(node: Node) -> bool:
    is_unknown = isinstance(node, Elementwise) and node.name not in SLOPES
    return not (is_complex(node) or is_unknown or isinstance(node, Opaque | Outside))
