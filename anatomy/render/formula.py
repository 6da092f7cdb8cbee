"""Turns a formula into text or LaTeX."""

import re
from collections.abc import Iterator, Sequence
from encodings import shift_jis  # by name, so that the build ships it
from typing import TypeVar

from anatomy.core.names import DERIVATIVE
from anatomy.core.types import Math

T = TypeVar("T")

LATEX_BRACKETS = ("()", "[]", "||", "⌊⌋", "⌈⌉")
_GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "eps": "ε", "epsilon": "ε",
    "theta": "θ", "lambda": "λ", "mu": "μ", "sigma": "σ", "tau": "τ", "phi": "φ", "pi": "π",
}  # fmt: skip
_LATEX = {
    "−": "-", "·": r"\cdot ", "×": r"\times ", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ",
    "∧": r"\land ", "∨": r"\lor ", "⊕": r"\oplus ", "¬": r"\lnot ", "mod": r"\bmod ",
    "⊙": r"\odot ",
    "∑": r"\sum", "∏": r"\prod", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ",
    "⌉": r"\rceil ", "⟨": r"\langle ", "⟩": r"\rangle ", "{": r"\{", "}": r"\}",
    **{sign: rf"\{name} " for name, sign in _GREEK.items()},
}  # fmt: skip
# Signs that a text font lacks or joins into others. MathJax knows these forms too.
_AS_MATH = {
    "\\": r"\backslash", "~": r"\sim", "^": r"\hat{\ }", "<": "<", ">": ">", "|": "|",
    "`": r"\grave{\ }", '"': "''", "′": "'", "″": "''", "…": r"\ldots", "■": r"\rule{1ex}{1ex}",
    "▁": r"\rule{1ex}{0.3ex}", "␣": r"\sqcup", "↵": r"\hookleftarrow", "→": r"\to",
    "⟨": r"\langle", "⟩": r"\rangle", "−": "-", "²": "{}^2", "³": "{}^3", "ⁿ": "{}^n",
    "∂": r"\partial",
    **{sign: _LATEX[sign].strip() for sign in "·×≤≥≠⊙"},
}  # fmt: skip
_LATEX_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"${{{form}}}$" for sign, form in _AS_MATH.items()}
    | {"\n": " ", "\r": " "}
)
_LIGATURE = re.compile(r"(?<=([-',]))(?=\1)")
_SCIENTIFIC = re.compile(r"(-?[\d.]+)e([+-]\d+)")


def symbol_of(name: str) -> tuple[str, str] | None:
    """`W_Q` and `gamma_1` are a symbol with a subscript; `attn_out` is just a name."""
    head, _, subscript = name.partition("_")
    return (_GREEK.get(head, head), subscript) if len(head) == 1 or head in _GREEK else None


def power_of_ten(number: str) -> Math | None:
    if not (match := _SCIENTIFIC.fullmatch(number)):
        return None
    power = Math("power", parts=(Math("number", "10"), Math("number", str(int(match[2])))))
    factor = (Math("number", match[1]), Math("operator", "×")) if match[1] != "1" else ()
    return Math("row", parts=(*factor, power))


def paired(cases: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Each value of a formula's cases, with its condition."""
    return zip(cases[::2], cases[1::2], strict=False)


def text(math: Math) -> str:
    parts = [text(part) for part in math.parts]

    def held(k: int, *also: str) -> str:
        loose = ("row", "fraction", "big", "given", "power", "root", "product")
        is_loose = math.parts[k].kind in loose and math.parts[k].kind not in also
        return f"({parts[k]})" if is_loose or parts[k].startswith("-") else parts[k]

    match math.kind, parts:
        case "operator", _:
            return {",": ", ", "¬": "¬"}.get(math.text, f" {math.text.replace('−', '-')} ")
        case "row", [" - ", *rest]:
            return "-" + "".join(rest)
        case "brackets", [inner]:
            return math.text[:1] + inner + math.text[1:]
        case "fraction", [_, _]:
            return (
                f"{held(0, 'power', 'root', 'big', 'product')} / {held(1, 'power', 'root', 'big')}"
            )
        case "root", [_]:
            return f"√{held(0)}"
        case "power", [base, exponent]:
            return base + {"2": "²", "3": "³"}.get(exponent, f"^{held(1)}")
        case "indexed", [name, *index]:
            return f"{name}[{', '.join(index)}]"
        case "product", _:
            return " ".join(f"({x})" if x.startswith(DERIVATIVE) else x for x in parts)
        case "transposed", [matrix]:
            return f"{matrix}ᵀ"
        case "slice", _:
            return ":".join(parts)
        case "function", _:
            return f"{math.text}({', '.join(parts)})"
        case "big", [under, body]:
            body = body if math.parts[1].kind == "brackets" else f"({body})"
            return f"{math.text.replace('∑', 'Σ')}_{held(0).replace(' ', '') or under}{body}"
        case "label", [body]:
            return f"⟨{math.text}: {body}⟩"
        case "cases", _:
            return "{" + "; ".join(f"{value} if {test}" for value, test in paired(parts)) + "}"
        case "given", [value, test]:
            return f"{value} (∵ {test})"
    return "".join(parts) if parts else math.text


def latex_text(words: str) -> str:
    """Escapes text for LaTeX, so that special characters print literally."""
    runs = _LIGATURE.split(printable(words))[::2]
    return "".join(rf"\text{{{run.translate(_LATEX_TEXT)}}}" for run in runs)


def printable(words: str) -> str:
    """TeX drops a letter that its fonts lack, so all but Latin and Japanese become code points."""

    def is_in_font(letter: str) -> bool:
        is_latin = letter.isalpha() and "À" <= letter <= "ž" and letter not in "ĸŉŦŧ"
        is_japanese = letter.isprintable() and bool(shift_jis.Codec().encode(letter, "ignore")[0])
        return is_latin or is_japanese or letter in _AS_MATH or letter in "\n\r–—～"

    return "".join(x if is_in_font(x) else f"[U+{ord(x):04X}]" for x in words)


def latex_sign(sign: str) -> str:
    return _LATEX.get(sign, sign)


def latex(math: Math) -> str:
    parts = [latex(part) for part in math.parts]
    match math.kind, parts:
        case "number", _ if scientific := power_of_ten(math.text):
            return latex(scientific)
        case "number", _ if re.fullmatch(r"-?([\d.]+|∞)", math.text):
            return math.text.replace("∞", r"\infty ")
        case "name", _ if math.text.startswith(DERIVATIVE):
            below = latex(Math("name", math.text.removeprefix(DERIVATIVE)))
            return rf"\frac{{\partial L}}{{\partial {below}}}"
        case "name", _ if (symbol := symbol_of(math.text)) and symbol[0].isalpha():
            head = _LATEX.get(
                symbol[0], symbol[0] if symbol[0].isascii() else latex_text(symbol[0])
            )
            return f"{head}_{{{latex_text(symbol[1])}}}" if symbol[1] else head
        case "operator", _ if math.text in _LATEX or math.text in "+=<>/,":
            return f" {latex_sign(math.text)} "
        case "brackets", [inner] if math.text in LATEX_BRACKETS:
            left, right = map(latex_sign, math.text)
            return rf"\left{left}{inner}\right{right}"
        case "fraction", [top, bottom]:
            return rf"\frac{{{top}}}{{{bottom}}}"
        case "root", [inner]:
            return rf"\sqrt{{{inner}}}"
        case "power", [base, exponent]:
            return f"{{{base}}}^{{{exponent}}}"
        case "indexed", [name, *index]:
            return f"{name}[{', '.join(index)}]"
        case "product", _:
            return r"\,".join(parts)
        case "transposed", [matrix]:
            return rf"{{{matrix}}}^{{\top}}"
        case "slice", _:
            return "{:}".join(parts)
        case "function", _:
            return rf"{latex_text(math.text)}\left({', '.join(parts)}\right)"
        case "big", [under, body]:
            sign = _LATEX.get(math.text, rf"\mathop{{{latex_text(math.text)}}}")
            return f"{sign}_{{{under}}} {body}"
        case "label" | "term", [body]:
            return rf"\underbrace{{{body}}}_{{{latex_text(math.text)}}}"
        case "cases", _:
            rows = r" \\ ".join(f"{value} & ({test})" for value, test in paired(parts))
            return rf"\begin{{cases}} {rows} \end{{cases}}"
        case "given", [value, test]:
            return rf"{value} \quad ({test})"
    return "".join(parts) if parts else latex_text(math.text)
