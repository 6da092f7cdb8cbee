"""`anatomy effects`: prints what each head, or each token's vector, does to a prediction."""

import argparse
import sys

import numpy as np

from anatomy.cli import options
from anatomy.core.catalogue import say
from anatomy.runtime.experiments.effects import Effects
from anatomy.runtime.experiments.heads import PATTERNS

TABLES = ("heads", "tokens", "direct", *PATTERNS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: anatomy effects C --preset induction --text 'A B C D A B'"
    parser.add_argument("word", nargs="?", default="", help="default: the likeliest")
    parser.add_argument("--minus", default="", help="a second word, whose logit is subtracted")
    parser.add_argument("--against", help="take each part from this text, in place of zeroing it")
    parser.add_argument("--token", type=int, help="the place that predicts (default: the last)")
    parser.add_argument(
        "--table",
        choices=TABLES,
        default="heads",
        help="the effects by head or by token, the logit's direct parts, or a score of each head's "
        "attention (default: %(default)s)",
    )
    options.add_run(parser)


def run(args: argparse.Namespace) -> int:
    model = options.model_of(args)
    chosen = {name: getattr(args, name) for name in ("minus", "against", "target", "token")}
    effects = model.effects(
        options.text_of(model, args), args.word, patch=options.patch_of(model, args), **chosen
    )
    print(effects.run.printed, end="", file=sys.stderr)
    words, measure = effects.words, "difference" if args.minus else "chance"
    score = effects.before if args.minus else np.exp(effects.before)
    about = say(
        args.lang, f"effects.{measure}", word=words[0], minus=words[-1], token=effects.token
    )
    print(about, f"{score:.{args.digits}f}", file=sys.stderr)
    if args.table == "direct":
        gap, holds = effects.direct.check()
        verdict = f"effects.direct.{'holds' if holds else 'fails'}"
        print(say(args.lang, verdict, gap=f"{gap:.2g}"), file=sys.stderr)
    names, values = _table(effects, args.table)
    width = max(map(len, names), default=0)
    cells = [["" if np.isnan(x) else f"{x:z.{args.digits}f}" for x in row] for row in values]
    wide = max((len(cell) for row in cells for cell in row), default=0) + 2
    if values.shape[1] > 1:
        print(" " * width + "".join(f"{column:>{wide}}" for column in range(values.shape[1])))
    for name, row in zip(names, cells, strict=True):
        print((f"{name:{width}}" + "".join(f"{cell:>{wide}}" for cell in row)).rstrip())
    return 0


def _table(effects: Effects, table: str) -> tuple[list[str], np.ndarray]:
    if table == "direct":
        terms = effects.direct.terms
        return list(terms), np.array([*terms.values()])[:, None]
    if table == "tokens":
        return effects.token_steps, effects.tokens
    return effects.head_steps, effects.heads if table == "heads" else effects.scores(table)
