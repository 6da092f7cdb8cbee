"""Follows import statements, to find what each part of the page needs."""

import ast
from collections.abc import Callable, Iterable, Iterator

from anatomy.site.tools import BuildError, Files

# Each module's imports, and whether they run as soon as it is imported.
Graph = dict[str, list[tuple[str, bool]]]


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def graph_of(files: Files) -> Graph:
    sources = {path: data for path, data in files.items() if path.endswith(".py")}
    return {module_name(path): list(_imports(_parse(path, data))) for path, data in sources.items()}


def _parse(path: str, source: bytes) -> ast.Module:
    try:
        return ast.parse(source, path)
    except SyntaxError as error:
        raise BuildError(
            "error.build.syntax", file=path, line=error.lineno, cause=error.msg
        ) from None


def _imports(node: ast.AST, eager: bool = True) -> Iterator[tuple[str, bool]]:
    match node:
        case ast.Import(names):
            yield from ((alias.name, eager) for alias in names)
        case ast.ImportFrom(str(module), names):
            yield from ((f"{module}.{alias.name}", eager) for alias in names)
        case ast.If(ast.Name("TYPE_CHECKING")) | ast.expr():
            pass
        case _:
            eager = eager and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            for child in ast.iter_child_nodes(node):
                yield from _imports(child, eager)


def reach(graph: Graph, roots: Iterable[str], is_lazy: Callable[[str], bool]) -> set[str]:
    """All that `roots` import, leaving out lazy modules that only a function's body imports."""
    found: set[str] = set()
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        if name and name not in found:
            found.add(name)
            waiting.append(name.rpartition(".")[0])
            waiting += [each for each, eager in graph.get(name, ()) if eager or not is_lazy(each)]
    return found
