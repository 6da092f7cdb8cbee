"""Dotted names of steps and weights, and their short forms."""

from collections.abc import Collection

from anatomy.core.errors import StepError

_LISTED = 40
DERIVATIVE = "∂L/∂"
LOSS_PATH = "loss"  # of the steps that compute the loss
LOSS = f"{LOSS_PATH}.L"


def matches(name: str, names: Collection[str]) -> list[str]:
    return [name] if name in names else [full for full in names if full.endswith(f".{name}")]


def resolve(name: str, names: Collection[str]) -> str:
    """The one full name that is `name` or ends in it."""
    found = matches(name, names)
    if len(found) == 1:
        return found[0]
    options = found or list(dict.fromkeys(full.rpartition(".")[2] for full in names))
    listed = ", ".join(options[:_LISTED]) + (", …" if len(options) > _LISTED else "")
    raise StepError("error.step_ambiguous" if found else "error.step", name=name, known=listed)


def shorten(name: str, names: Collection[str]) -> str:
    """A short name to type. A step of the loss keeps its path, which asks for the backward pass."""
    return name if name.startswith(f"{LOSS_PATH}.") else shortest(name, names)


def shortest(name: str, names: Collection[str]) -> str:
    """The shortest suffix of a full name that `resolve` maps back to it."""
    pieces = name.split(".")
    endings = (".".join(pieces[start:]) for start in reversed(range(len(pieces))))
    return next((ending for ending in endings if matches(ending, names) == [name]), name)


def block_of(name: str) -> str:
    """`decoder.1.cross.Q` gives `decoder.1`; a step outside the blocks gives its stack."""
    return ".".join(name.split(".")[:-1][:2])


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`, ... that is free."""
    free, count = name, 1
    while free in taken:
        count += 1
        free = f"{name}_{count}"
    return free


def gradient_name(name: str) -> str:
    """`decoder.0.W_Q` gives `decoder.0.∂W_Q`, the name of the loss's gradient for it."""
    path, dot, own = name.rpartition(".")
    return f"{path}{dot}∂{own}"


def is_gradient(name: str) -> bool:
    return "∂" in name


def is_backward(name: str) -> bool:
    """Whether a name is a gradient's or a step of the loss, which a forward pass lacks."""
    return is_gradient(name) or name.startswith(f"{LOSS_PATH}.")


def target_name(name: str) -> str:
    """What a gradient is for. Any other name stays as it is."""
    return name.replace("∂", "")


def as_derivative(name: str) -> str:
    """`0.∂W_Q` is written `∂L/∂0.W_Q`. Any other name stays as it is."""
    return DERIVATIVE + target_name(name) if is_gradient(name) else name
