"""Fetches the pinned runtime: Pyodide and PyScript from npm, and numpy's wheel from PyPI."""

import sys
from pathlib import Path

from anatomy.content import WEB
from anatomy.site.tools import cached, digest, program, run, write_tree

NUMPY = "2.6.0"
WHEEL_TAGS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")


def node_modules() -> Path:
    pins = {name: (WEB / name).read_bytes() for name in ("package.json", "package-lock.json")}

    def install(folder: Path) -> None:
        write_tree(folder, pins)
        run(program("npm"), "ci", "--ignore-scripts", folder=folder, doing="download from npm")

    doing = "Downloading Pyodide and PyScript"
    return cached("npm", digest(*pins.values()), install, doing) / "node_modules"


def numpy_wheel() -> Path:
    def download(folder: Path) -> None:
        pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:")
        run(*pip, *WHEEL_TAGS, f"numpy=={NUMPY}", folder=folder, doing="download numpy")

    folder = cached("numpy", digest(NUMPY, *WHEEL_TAGS), download, "Downloading numpy")
    return next(folder.glob("*.whl"))
