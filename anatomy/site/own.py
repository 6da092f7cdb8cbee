"""Reads a teacher's own folder of presets and lessons."""

from pathlib import Path

from anatomy.site.tools import Files, read_tree


def read_own(folder: Path) -> Files:
    return read_tree(folder, "presets/")
