"""Decides which sub-expressions of a step are folded into named parts, to keep formulas small."""

from collections import Counter

from anatomy.explain.letters import letters
from anatomy.explain.movement import is_piecewise
from anatomy.explain.symbols import array_names
from anatomy.trace.graph import is_shown, last_write, upstream
from anatomy.trace.nodes import (
    Alias,
    Chosen,
    Contraction,
    Helper,
    Local,
    Move,
    Node,
    Opaque,
    Outside,
    Rank,
    Reduction,
    Replaced,
    Scan,
)

BUDGET = 36  # operations and operands in one formula
_WORTH_ITS_NAME = 8  # a variable with a smaller formula is written out where it is used
_SUMS = Reduction | Scan | Contraction
_SELECTIONS: dict[type[Node], str] = {Chosen: "chosen", Rank: "place"}


def choose(step: Node) -> dict[Node, str]:
    """The name of each part and black box, inner ones first."""
    nodes = [node for node in upstream(step) if not is_shown(node)]
    uses = Counter(arg for node in nodes for arg in node.args)
    results = [step.args[0]]  # the step's own value under other names
    while isinstance(results[-1], Local | Helper):
        results.append(results[-1].args[0])
    size: dict[Node, float] = {}
    sums: set[Node] = set()  # nodes whose formula holds a sum
    nameless: set[Node] = set()  # nodes whose formula holds an outside value that has no name
    folded: dict[Node, str] = {}

    def fold(node: Node) -> None:
        folded[node] = node.name if isinstance(node, Local | Helper | Opaque) else ""
        size[node] = 1
        sums.discard(node)
        nameless.discard(node)

    def measure(node: Node) -> float:
        is_free = isinstance(node, Move | Alias) or node.name == "positive"
        own = 5 if isinstance(node, _SUMS) else 0.25 if is_free else 1
        return own + sum(size.get(arg, 1) for arg in node.args)

    for node in nodes:
        if isinstance(node, Opaque | Outside | Chosen | Rank) or is_piecewise(node):
            fold(node)
            nameless.update([node] if isinstance(node, Outside) else [])
            continue
        if isinstance(node, _SUMS):  # no sum is written inside another
            for arg in sums.intersection(node.args):
                fold(arg)
        while measure(node) > BUDGET:
            fold(max(node.args, key=lambda arg: size.get(arg, 1)))
        size[node] = measure(node)
        if isinstance(node, _SUMS) or sums.intersection(node.args):
            sums.add(node)
        if nameless.intersection(node.args):
            nameless.add(node)
        if isinstance(node, Replaced) or (node in sums and uses[node] > 1):  # written once
            fold(node)
        elif isinstance(node, Local):
            if (inner := node.args[0]) in folded and not folded[inner]:
                folded[inner] = node.name
                nameless -= {inner, node}
            elif node not in results and (
                node in sums or node in nameless or size[node] > _WORTH_ITS_NAME or last_write(node)
            ):
                fold(node)
    return _named(step, {node: folded[node] for node in nodes if node in folded})


def _named(step: Node, wanted: dict[Node, str]) -> dict[Node, str]:
    taken = array_names(step) | set(letters(step))
    wanted = {n: name or _SELECTIONS.get(type(n), "") for n, name in wanted.items()}
    unnamed = (node for node, name in wanted.items() if not name and not isinstance(node, Outside))
    numbered = {node: f"u_{number}" for number, node in enumerate(unnamed, 1)}
    names = dict(wanted)
    for number, node in enumerate(reversed(wanted)):  # the outermost gets the plainest name
        name = wanted[node] or numbered.get(node) or f"line_{node.line}"
        options = (name, f"{name}′", f"{name}″", f"{name}′{number}")
        names[node] = next(option for option in options if option not in taken)
        taken.add(names[node])
    return names
