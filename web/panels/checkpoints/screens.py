"""The contents of the dialog at each stage of opening a checkpoint."""

from collections.abc import Mapping

from anatomy.checkpoints.plan import MAX_TOKENS
from anatomy.core.errors import AnatomyError
from anatomy.render.markup import Child, Markup, tag
from anatomy.runtime.chat import SUGGESTED
from web.app.page import page
from web.browser import dom
from web.panels.checkpoints.hub import Offer, host, megabytes
from web.panels.checkpoints.store import Kept

_SUGGESTED = {
    "distilbert/distilgpt2": "checkpoint.suggest.distilgpt2",
    "openai-community/gpt2": "checkpoint.suggest.gpt2",
    "sentence-transformers/all-MiniLM-L6-v2": "checkpoint.suggest.minilm",
    "google-t5/t5-small": "checkpoint.suggest.t5",
    SUGGESTED: "chat.suggest",
}


def chooser(kept: Mapping[str, Kept]) -> Markup:
    models = [_model(name, kept.get(name)) for name in {**_SUGGESTED, **kept}]
    box = tag(
        "input",
        id="checkpoint-id",
        name="model",
        placeholder=page.say("checkpoint.hub_example"),
        autocapitalize="off",
        spellcheck="false",
        required=True,
    )
    return _screen(
        tag("p", page.say("checkpoint.intro", limit=MAX_TOKENS)),
        tag("ul", models, class_="checkpoint-models"),
        tag(
            "form",
            tag("label", page.say("checkpoint.hub_field"), box, class_="field"),
            tag("button", page.say("checkpoint.open")),
            class_="checkpoint-form",
            data_action="checkpoints.name",
        ),
        _folder_picker(),
    )


def _model(name: str, kept: Kept | None) -> Markup:
    about = [tag("strong", name)]
    if name in _SUGGESTED:
        about.append(tag("span", page.say(_SUGGESTED[name]), class_="muted"))
    is_unfinished = kept is not None and not kept.is_complete
    go_on = "checkpoint.resume" if is_unfinished else "checkpoint.open"
    buttons = [_model_button("choose", go_on, name)]
    if kept is not None:
        state = "checkpoint.unfinished" if is_unfinished else "checkpoint.kept"
        about.append(tag("span", page.say(state, size=megabytes(kept.size))))
        buttons.insert(0, _model_button("delete", "checkpoint.delete", name, class_="quiet"))
    return tag("li", tag("div", about), buttons)


def _model_button(action: str, key: str, name: str, class_: str | None = None) -> Markup:
    return tag(
        "button",
        page.say(key),
        class_=class_,
        data_action=f"checkpoints.{action}",
        data_model=name,
        aria_label=f"{page.say(key)}: {name}",
    )


def _folder_picker() -> Markup:
    picker = tag(
        "input",
        type="file",
        webkitdirectory=True,
        data_action="checkpoints.folder",
        class_="visually-hidden",
    )
    return tag(
        "div",
        tag("label", picker, page.say("checkpoint.folder")),
        tag("span", page.say("checkpoint.folder_hint"), class_="muted"),
        class_="checkpoint-folder",
    )


def folder_again(name: str) -> Markup:
    request = tag("p", page.say("checkpoint.folder_again", name=name))
    return _screen(request, _folder_picker(), _buttons())


def consent(offer: Offer, detail: str) -> Markup:
    """Asks before a download. `detail` is the catalogue key of what it is for."""
    have, size = offer.arrived, offer.size
    rest = megabytes(size - have)
    resuming = page.say("checkpoint.consent_rest", have=megabytes(have), size=megabytes(size))
    return _screen(
        tag("p", tag("strong", page.say("checkpoint.consent", size=rest, host=host()))),
        tag("p", resuming) if have else None,
        tag("p", page.say(detail, limit=MAX_TOKENS)),
        _buttons(page.say("checkpoint.agree", size=rest)),
    )


def waiting(key: str) -> Markup:
    return _progress(page.say(key))


def downloading(done: int, size: int) -> Markup:
    return _progress(_share(done, size), value=done, max=size)


def advance(done: int, size: int) -> None:
    """Changes the bar in place, so that Cancel is not replaced under the pointer."""
    dom.get("checkpoint-progress").value = done
    dom.get("checkpoint-status").textContent = _share(done, size)


def failure(error: AnatomyError, retry: bool) -> Markup:
    return _screen(
        tag("p", error.message(page.state.lang), class_="notice bad", role="alert"),
        _buttons(page.say("checkpoint.retry") if retry else None, "checkpoint.close"),
    )


def _share(done: int, size: int) -> str:
    return page.say("checkpoint.progress", percent=100 * done // size, size=megabytes(size))


def _progress(status: str, **amount: int) -> Markup:
    return _screen(
        tag("label", status, id="checkpoint-status", for_="checkpoint-progress"),
        tag("progress", id="checkpoint-progress", **amount),
        _buttons(),
    )


def _buttons(go_on: str | None = None, leave: str = "checkpoint.cancel") -> Markup:
    return tag(
        "div",
        go_on and tag("button", go_on, class_="primary", data_action="checkpoints.go"),
        tag("button", page.say(leave), id="checkpoint-leave", data_action="checkpoints.close"),
        class_="row",
    )


def _screen(*parts: Child) -> Markup:
    return tag("div", parts, class_="checkpoint")
