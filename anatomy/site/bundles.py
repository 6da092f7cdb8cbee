"""Divides Python and content into bundles: what the first derivation needs, and the rest.

python           the parts of the libraries that `core` imports
core             the page, what it imports of the package, and the presets, apart from what follows
<panel>          web/panels/<panel>/, anatomy/<panel>/ and the libraries that these import
tabs/<tab>       anatomy/tabs/<tab> and web/panels/tabs/<tab>; the first screen's tab is in `core`
presets/<name>   a large preset, unless the first screen shows it
images/<name>    an image of a lesson
engine, library  for the worker: the rest of the package, and the rest of the libraries
"""

import json
import re
from collections.abc import Container
from pathlib import PurePosixPath

from anatomy.core import first_screen
from anatomy.core import paths as content
from anatomy.core.catalogue import LANGUAGES
from anatomy.core.tabs import TABS
from anatomy.course.files import images
from anatomy.site import libraries, wasm
from anatomy.site.downloads import node_modules
from anatomy.site.imports import graph_of, module_name, reach
from anatomy.site.tools import Files, read_tree

LARGE_PRESET = 24_000
NOT_FOR_PYTHON = re.compile(r"anatomy/(site|cli)/|web/(shell/|modules/|package|.*\.css$)")
READ_AS_TEXT = re.compile(r"anatomy/(model|models/(?!inlining)(\w+/)?(?!__init__)\w+)\.py")
# A part has these only if it imports them. The others are for recipes, presets and the snapshot.
IF_IMPORTED = re.compile(r"anatomy/(?!presets/|models/|course/).*\.py$")
WORKER_ONLY = ("training",)  # folders of the package that the page has only if it imports them
BUILT_IN = "importlib/_bootstrap"
COURSE = re.compile(r"presets/(lessons/|guide/|course/images.json)")
# Loaded by a call into a library, where no import statement of ours shows it.
INDIRECT = ("_ast_unparse", "encodings.ascii", "encodings.utf_8_sig", "encodings.utf_16_le")


def sources() -> Files:
    """The files of the package and the page that Python reads in the browser."""
    files = read_tree(content.PACKAGE, "anatomy/") | read_tree(content.WEB, "web/")
    return {path: data for path, data in files.items() if not NOT_FOR_PYTHON.match(path)}


def bundles(code: Files, presets: Files) -> dict[str, Files]:
    modules = {path: data for path, data in code.items() if path.endswith(".py")}
    bytecode = wasm.compile_changed(modules, libraries.stdlib())
    parts = {name: _as_bytecode(files, bytecode) for name, files in _divide(code).items()}
    for path, data in presets.items():
        parts.setdefault(_home_of_content(path, data), {})[path] = data
    return parts


def _divide(code: Files) -> dict[str, Files]:
    # PyScript writes out its own package, which needs parts of the libraries too.
    pyscript = read_tree(node_modules() / "@pyscript/core/src/stdlib/pyscript", "pyscript/")
    graph = graph_of(code | pyscript)
    library = wasm.read_zip(libraries.stdlib()) | read_tree(libraries.packages())
    panels = sorted({found[1] for path in code if (found := re.match(r"web/panels/(\w+)/", path))})
    tabs = (f"tabs/{name}" for name in TABS if name != first_screen.TAB)
    parts = [*(panel for panel in panels if panel != "tabs"), *tabs]

    def home(path: str) -> str:
        found = re.match(r"(?:web/panels|anatomy)/((\w+)(?:/\w+|$))", path)
        return (
            next((part for part in found.groups() if part in (*parts, *WORKER_ONLY)), "core")
            if found
            else "core"
        )

    def needs(part: str, roots: list[str]) -> tuple[Files, Files]:
        """The files that a part needs: ours, and the libraries'."""
        names = reach(graph, roots, lambda name: home(name.replace(".", "/")) not in {part, "core"})
        own = (path for path in code if home(path) == part and not IF_IMPORTED.match(path))
        ours = [*own, *(path for path in code if module_name(path) in names)]
        outside = {name for name in names if name.partition(".")[0] not in graph}
        return {path: code[path] for path in ours}, _library_files(library, outside)

    core, python = needs(
        "core", ["web.main", f"anatomy.tabs.{first_screen.TAB}", "pyscript", *INDIRECT]
    )
    package = {path: data for path, data in code.items() if path.startswith("anatomy/")}
    later = {"engine": package, "library": library}
    for part in parts:
        prefixes = ("web.", "anatomy.tabs.")
        roots = [n for n in graph if n.startswith(prefixes) and home(n.replace(".", "/")) == part]
        ours, theirs = needs(part, roots)
        later[part] = ours | theirs
    later = {name: _without(files, core | python) for name, files in later.items()}
    return {"python": python, "core": core, **later}


def _library_files(library: Files, modules: set[str]) -> Files:
    """What importing these modules loads, and the data files of the pure-Python libraries."""
    # A name such as `typing.Any` changes nothing, and would only make the cached answer stale.
    known = {re.sub(r"(/__init__)?\..*", "", path).replace("/", ".") for path in library}
    loaded = wasm.files_loaded_by(modules & known, libraries.stdlib(), libraries.packages())
    packages = {path.partition("/")[0] for path in loaded} - {"numpy"}

    def is_needed(path: str) -> bool:
        if path.endswith((".pyc", ".so")):
            return path in loaded and not path.startswith(BUILT_IN)
        return re.split("[/-]", path)[0] in packages

    return {path: data for path, data in library.items() if is_needed(path)}


def _without(files: Files, others: Container[str]) -> Files:
    return {path: data for path, data in files.items() if path not in others}


def _as_bytecode(files: Files, bytecode: Files) -> Files:
    """The model's files stay as text, because the tracer and the editor read them."""
    compiled = {path for path in files if path in bytecode and not READ_AS_TEXT.match(path)}
    return _without(files, compiled) | {f"{path}c": bytecode[path] for path in compiled}


def _home_of_content(path: str, data: bytes) -> str:
    if COURSE.match(path):
        return "course"
    name = PurePosixPath(path).name.partition(".")[0]
    if path.startswith(f"presets/{images.FOLDER}/"):
        return f"images/{name}"
    is_first = any(name == first_screen.keys(lang)["preset"] for lang in LANGUAGES)
    return f"presets/{name}" if len(data) > LARGE_PRESET and not is_first else "core"


def pack(files: Files) -> bytes:
    """The form that `unpack` in web/shell/bundles.js reads."""
    paths = sorted(files)
    index = json.dumps([[path, len(files[path])] for path in paths], separators=(",", ":"))
    return b"".join([index.encode(), b"\n", *(files[path] for path in paths)])
