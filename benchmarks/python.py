"""The Python interface and the command line, beside plain numpy doing the same forward pass."""

import itertools
import subprocess
import sys
from functools import partial
from typing import Any

import numpy as np

import anatomy
from benchmarks.harness import Row, median_ms, report


def untraced(model: anatomy.Model, text: str) -> float:
    namespace: dict[str, Any] = {}
    exec(model.source, namespace)
    ids, weights = np.array(model.encode(text)["encoder"]), model.group("encoder")
    return median_ms(lambda: namespace["encoder"](ids, weights), 21)


def rows_for(tokens: int) -> list[Row]:
    model = anatomy.load("japanese-mini")
    text = " ".join(itertools.islice(itertools.cycle(["私", "は", "猫", "が", "好き"]), tokens))
    sources = (f"{model.source}# {tokens} {number}" for number in itertools.count())
    run = model.run(text)
    times = {
        "Traced run": median_ms(partial(model.run, text), 21),
        "Edit and run, with both checks": median_ms(lambda: model.edited(next(sources)).run(text)),
        "Derive a cell of attn": median_ms(partial(run.explain, "attn", 0, 0, 2), 21),
        "Derive a cell of ln2_out": median_ms(partial(run.explain, "ln2_out", 0, 2), 21),
        "Plain numpy, keeping nothing": untraced(model, text),
    }
    return [Row(f"{what}, {tokens} tokens", f"{ms:.1f} ms") for what, ms in times.items()]


def command_ms(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    return median_ms(lambda: subprocess.run(command, check=True, capture_output=True))


def main() -> None:
    commands = {
        "`anatomy explain`, whole process": ("-m", "anatomy.cli", "explain", "attn", "0", "0", "2"),
        "`python -c 'import numpy'`": ("-c", "import numpy"),
    }
    whole = [Row(what, f"{command_ms(*words):.0f} ms") for what, words in commands.items()]
    report("Python and the command line", [*rows_for(5), *rows_for(64), *whole])
