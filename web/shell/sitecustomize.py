"""Python runs this before anything else in the browser. It makes the start quicker."""

import gc
import importlib
import sys
from types import ModuleType


class _OnFirstUse(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


# `import numpy` would load LAPACK and attach a manual to its functions. A run needs neither.
for _name in ("linalg._umath_linalg", "_core._add_newdocs", "_core._add_newdocs_scalars"):
    sys.modules[f"numpy.{_name}"] = _OnFirstUse(f"numpy.{_name}")

# Starting makes many objects and almost no garbage. `web.runtime` and the worker switch it back on.
gc.disable()
