"""Walks a record from the loss back, and gives each step and weight a step for its gradient."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from anatomy.core.errors import GradientError
from anatomy.core.names import gradient_name
from anatomy.gradients import rules
from anatomy.gradients.patterns import unlabelled
from anatomy.gradients.slopes import has_rule, is_complex, is_continuous
from anatomy.trace.graph import is_shown, reads
from anatomy.trace.nodes import Constant, Gradient, Local, Node, Outside, Step, in_order
from anatomy.trace.source import FILENAME
from anatomy.trace.terms import Symbolic

_ONE = Constant.of("", 1)


class Gradients:
    """The reverse nodes of one loss. `steps` are all of its run's steps, in the order computed."""

    def __init__(self, loss: Step, steps: Mapping[str, Step]) -> None:
        self._loss = loss
        self._order: dict[Node, int] = {step: number for number, step in enumerate(steps.values())}
        self._found: dict[Node, Gradient] = {}
        self._refused: dict[Node, GradientError] = {}
        self._untraced: Step | None = None  # the last such step that the loss depends on
        self._large: list[Gradient] = []
        nodes = list(in_order(loss, _sources))
        self._readers: dict[Node, Step] = {}  # the first step to read each step and weight
        shown: dict[Node, Node] = {}  # the step that has a node's value
        for step in (node for node in reversed(nodes) if isinstance(node, Step) and node.args):
            self._readers |= dict.fromkeys(reads(step), step)
            shown[unlabelled(step.args[0])] = step
        self._walk(nodes, shown)

    def of(self, node: Node) -> Gradient:
        """The gradient for a step or a weight."""
        if not is_continuous(node):
            raise GradientError("error.gradient.whole", name=node.name)
        untraced = self._untraced
        if untraced and self._order.get(node, -1) < self._order[untraced]:
            raise GradientError("error.gradient.untraced", file=FILENAME, line=untraced.line)
        if node in self._refused:
            raise self._refused[node].with_traceback(None)
        if node not in self._found:
            zero = Symbolic(Constant.of("", 0), node.line, node.dtype).spread(node.shape)
            self._found[node] = replace(self._step(node, zero), is_unused=True)
        return self._found[node]

    def _walk(self, nodes: list[Node], shown: Mapping[Node, Node]) -> None:
        shares: dict[Node, list[Symbolic]] = defaultdict(list)
        shares[self._loss].append(Symbolic(_ONE, self._loss.line, self._loss.dtype))
        for node in filter(is_continuous, reversed(nodes)):
            terms, refusal = shares.pop(node, None), self._refused.get(node)
            if not (terms or refusal):
                continue
            if isinstance(node, Step) and not node.args:
                self._untraced = max(self._untraced or node, node, key=self._order.__getitem__)
            if refusal is None and terms:
                g = sum(terms[1:], terms[0])
                if is_shown(node):
                    self._found[node] = self._step(node, g)
                    g = g if node is self._loss else g.of(self._found[node])
                elif isinstance(node, Local):
                    g = g.named(gradient_name(node.name))
                refusal = None if has_rule(node) else _refusal(node)
                if refusal is None and node.args:
                    g = Symbolic(g.node, node.line, node.dtype)
                    for arg, share in rules.shares(node, g, g.of(shown.get(node, node))):
                        shares[arg].append(share)
            if refusal:
                self._refused |= dict.fromkeys(_sources(node), refusal)

    def _step(self, node: Node, g: Symbolic) -> Gradient:
        """Its line is the first that reads the node, since the formula is that line's reverse."""
        reader = self._readers.get(node, node if isinstance(node, Step) else self._loss)
        return Gradient(
            gradient_name(node.name),
            (g.node,),
            reader.line,
            node.shape,
            node.dtype,
            None,
            letters=node.letters if isinstance(node, Step) else (),
            functions=reader.functions,
            numbers=reader.numbers,
            decision=reader.decision,
            target=node,
            large=self._large,
        )


def _sources(node: Node) -> tuple[Node, ...]:
    return node.suspects if isinstance(node, Outside) else node.args


def _refusal(node: Node) -> GradientError:
    reason = "outside" if isinstance(node, Outside) else "complex" if is_complex(node) else "call"
    return GradientError(f"error.gradient.{reason}", file=FILENAME, line=node.line, call=node.name)
