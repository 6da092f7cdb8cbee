"""A page with stock Pyodide and this package, in which a rival from npm can run too."""

import shutil
from pathlib import Path

from anatomy.core.paths import ROOT
from anatomy.site import libraries, tools, wasm
from anatomy.site.downloads import node_modules
from anatomy.site.scripts import scripts

# JavaScript that defines `bytes` and `pyodide` in that page.
START_PYODIDE = """
    const bytes = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
    const pyodide = await (await import("./pyodide/pyodide.mjs")).loadPyodide();
    pyodide.unpackArchive(await bytes("code.zip"), "zip");
    for (const name of ["tokenizers", "matmul"]) {
        pyodide.registerJsModule(`js_${name}`, { ...(await import(`./modules/${name}.js`)) });
    }
"""


def npm_packages(*packages: str) -> Path:
    def install(folder: Path) -> None:
        command = (tools.program("npm"), "install", "--ignore-scripts", "--prefix", folder)
        tools.run(*command, *packages, doing=f"install {', '.join(packages)}")

    return tools.cached("benchmarks", tools.digest(*packages), install) / "node_modules"


def lay_out_pyodide(folder: Path, module: Path) -> None:
    """`module` can be imported there by its own name."""
    (folder / "index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    shutil.copytree(node_modules() / "pyodide", folder / "pyodide")
    tools.write_tree(folder, scripts())
    code = tools.read_tree(libraries.packages()) | {module.name: module.read_bytes()}
    for name in ("anatomy", "presets"):
        code |= tools.read_tree(ROOT / name, f"{name}/")
    wasm.write_zip(folder / "code.zip", code)
