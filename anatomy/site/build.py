"""Builds the site into a folder."""

import gzip
import re
from pathlib import Path

from anatomy.site.bundles import bundles, pack, sources
from anatomy.site.document import document
from anatomy.site.downloads import node_modules
from anatomy.site.first_view import first_views
from anatomy.site.licences import licences
from anatomy.site.presets import presets
from anatomy.site.scripts import scripts
from anatomy.site.tools import BuildError, cached, digest, write_tree

START = ("wasm", "python", "core", "emscripten", "pyscript")
ASSET = re.compile(r"[\w-]+\.[0-9a-f]{16}\.bin")
WORTH_CACHING = 3_000_000


def build(out: Path, own: Path | None = None) -> None:
    """`own` is a teacher's folder of presets and lessons, laid over the built-in ones."""
    _check_destination(out)
    code, content = sources(), presets(own)
    python = bundles(code, content)
    javascript = scripts()
    pyodide = node_modules() / "pyodide"
    assets = {
        "wasm": (pyodide / "pyodide.asm.wasm").read_bytes(),
        "emscripten": (pyodide / "pyodide.asm.mjs").read_bytes(),
        **{name: javascript[f"shell/{name}.js"] for name in ("pyscript", "worker", "rehearsal")},
        **{name: pack(files) for name, files in python.items()},
        **{name[:-3]: data for name, data in javascript.items() if name.startswith("modules/")},
    }

    site, listing = {}, {}
    for name, data in assets.items():
        # Named by content, so that no cache can give a page a file of another release.
        file = f"assets/{re.sub(r'[^a-zA-Z0-9]+', '-', name)}.{digest(data)}.bin"
        site[file] = _compress(data)
        listing[name] = {"file": file, "size": len(site[file]), "unpacked": len(data)}
    release = {"assets": listing, "start": START, "bundles": list(python)}
    site[".nojekyll"] = b""
    site["service-worker.js"] = javascript["shell/service-worker.js"]
    site["licences.txt"] = licences(javascript["inputs"].decode()).encode("utf-8-sig")
    shell = javascript["shell/shell.js"].decode()
    site["index.html"] = document(shell, first_views(code | content), release).encode()

    write_tree(out, site)
    for path in (out / "assets").iterdir():
        if ASSET.fullmatch(path.name) and f"assets/{path.name}" not in site:
            path.unlink()


def _check_destination(out: Path) -> None:
    """A build replaces an earlier one, and never someone's other site."""
    page = out / "index.html"
    if page.exists() and b'id="release"' not in page.read_bytes():
        raise BuildError("error.build.occupied", folder=out)


def _compress(data: bytes) -> bytes:
    if len(data) < WORTH_CACHING:
        return gzip.compress(data, mtime=0)

    def make(folder: Path) -> None:
        (folder / "gzip").write_bytes(gzip.compress(data, mtime=0))

    return (cached("gzip", digest(data), make) / "gzip").read_bytes()
