"""Finds the stack and the token that a word, a place or an address key names."""

from anatomy.core.catalogue import say
from anatomy.core.errors import StepError
from anatomy.core.types import Outline, Stack
from anatomy.render.markup import Markup
from anatomy.runtime.run import Run
from anatomy.runtime.sampling import check_whole
from anatomy.tabs.content import View
from anatomy.tabs.shared.controls import selector


def token_at(run: Run, stack: Stack, place: int) -> str:
    if stack not in run.ids:
        raise StepError("analysis.error.stack", stack=stack)
    ids = run.ids[stack]
    check_whole("token", place, least=0, most=len(ids) - 1)
    return run.model.preset.tokenizers[stack].labels(ids)[place]


def stacks_of(outline: Outline) -> list[Stack]:
    every: tuple[Stack, ...] = ("encoder", "decoder")
    return [stack for stack in every if stack in outline.about.family]


def tokens_of(outline: Outline, stack: Stack) -> tuple[str, ...]:
    second = stack == "decoder" and outline.about.family == "encoder-decoder"
    return outline.target_tokens if second else outline.tokens


def chosen_stack(view: View, default: int) -> Stack:
    stacks = stacks_of(view.outline)
    return next((each for each in stacks if each == view.keys.get("stack")), stacks[default])


def stack_selector(view: View, stack: Stack) -> Markup | None:
    options = [(each, say(view.lang, f"analysis.{each}")) for each in stacks_of(view.outline)]
    label = say(view.lang, "analysis.stack")
    return selector(label, "stack", options, stack, "token a b c") if len(options) > 1 else None


def chosen_token(view: View, stack: Stack) -> int:
    """A place beyond the end of a new text becomes the last."""
    tokens = tokens_of(view.outline, stack)
    places = {str(n): n for n in range(len(tokens))}
    has_ended = len(tokens) > 1 and tokens[-1] == "<end>"  # nothing is predicted after that
    usual = tokens.index("[MASK]") if "[MASK]" in tokens else len(tokens) - 1 - has_ended
    return places.get(view.keys.get("token", ""), usual)


def token_selector(view: View, stack: Stack) -> Markup:
    options = ((n, f"{n}: {word}") for n, word in enumerate(tokens_of(view.outline, stack)))
    return selector(say(view.lang, "analysis.token"), "token", options, chosen_token(view, stack))
