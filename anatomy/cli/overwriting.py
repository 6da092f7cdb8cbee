"""Decides whether a command may replace a file: only an earlier export, and never an input."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from anatomy.core.errors import SettingError
from anatomy.render import latex

# An editor that saves one of these again, or a line added to it, breaks the pattern.
_SVG = re.compile(r'<svg xmlns="[^"]+" viewBox="0 0 [^<>]+ color="#000"><title>.*</g></svg>')
_LATEX = re.compile(
    r"\\begin\{align\*\}\n(&?\S+ (& )?= .* \\\\\n(&\\qquad .* \\\\\n)*)?"  # the matrix form
    r"(&?\\text\{|&\S+\[|\S+\[[^]]+\] & = )(.* \\\\\n)*.*\n\\end\{align\*\}\n"
)
_TITLE = re.compile(r"(en|de)coder\.[\w.]+( \[.+\])?")


def check(out: Path, inputs: Sequence[Path | None], is_forced: bool) -> None:
    if not out.is_file():
        return
    if _is_input(out, inputs) and not _is_export(out):
        raise SettingError("error.cli.own_input", file=out)
    if not is_forced and out.stat().st_size and not _is_export(out):
        raise SettingError("error.cli.not_export", file=out)


def check_new(out: Path, inputs: Sequence[Path | None], is_forced: bool) -> None:
    """Before a slow command: refuses an output that is not writable, or would replace a file."""
    if _is_input(out, inputs):
        raise SettingError("error.cli.own_input", file=out)
    if not is_forced and out.is_file() and out.stat().st_size:
        raise SettingError("training.cli.exists", file=out)
    is_new = not out.exists()
    out.open("a").close()
    if is_new:
        out.unlink()


def _is_input(out: Path, inputs: Sequence[Path | None]) -> bool:
    paths = list(filter(None, inputs))  # a checkpoint is a folder
    files = (file for path in paths for file in (path.glob("*") if path.is_dir() else [path]))
    return out.exists() and any(file.exists() and file.samefile(out) for file in files)


def _is_export(path: Path) -> bool:
    try:
        text = path.read_text("utf-8-sig")
        return bool(_SVG.fullmatch(text) or _LATEX.fullmatch(latex.body_of(text))) or _is_matrix(
            text
        )
    except (ValueError, csv.Error):
        return False


def _is_matrix(text: str) -> bool:
    """Whether the text is a CSV export: a step's name, labels, and numbers at full precision."""
    rows = csv.reader(io.StringIO(text))
    header = next(rows, [])
    return bool(header and _TITLE.fullmatch(header[0])) and all(
        len(row) == len(header) and all(repr(float(cell)) == cell for cell in row[1:])
        for row in rows
    )
