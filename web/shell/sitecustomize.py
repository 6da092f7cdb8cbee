"""Python runs this before anything else in the browser. It makes the start quicker."""

import gc
import importlib
import marshal
import sys
from importlib import machinery
from types import ModuleType

# Starting makes many objects and almost no garbage. `web.runtime` and the worker switch it back on.
gc.disable()

# Asking for a file that is not there is slow here, so the likeliest kind is tried first.
sys.path_hooks[:] = [
    machinery.FileFinder.path_hook(
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    )
]
sys.path_importer_cache.clear()
sys.dont_write_bytecode = True


class _OnFirstUse(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


# Pyodide and numpy import these, and a run uses none of them.
_UNUSED = (
    *("_colorize", "asyncio.sslproto", "ctypes", "pickle", "platform", "ssl"),
    *("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars", "numpy.linalg._umath_linalg"),
)
sys.modules.update({name: _OnFirstUse(name) for name in _UNUSED})

with open(__file__.replace("sitecustomize.pyc", "dataclass-methods"), "rb") as _file:
    _compiled = marshal.loads(_file.read())


def _exec(text: str, outer: dict[str, object], inner: dict[str, object]) -> None:
    """`dataclasses` writes each class's methods as text. The build has compiled that text."""
    exec(_compiled.get(text, text), outer, inner)


vars(importlib.import_module("dataclasses"))["exec"] = _exec
