"""Shows a conversation as a chatbot does, beside the one token sequence that the model reads."""

from dataclasses import dataclass

from anatomy.core.catalogue import Language, say
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.runtime.chat import SUGGESTED
from anatomy.tabs.chat import conversation
from anatomy.tabs.chat.conversation import Exchanges, Reply, Token, Transcript
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.markup import caption, notice


@dataclass
class ChatSession:
    """What the page remembers between draws. `web/panels/tabs/chat.py` keeps it up to date."""

    draft: str = ""
    running: bool = False


def draw(transcript: Transcript, view: View) -> Markup:
    lang = view.lang
    if transcript.refusal:
        return _offer(transcript.refusal, view)
    if transcript.problem:
        return join(notice(transcript.problem, "bad"), tag("p", _button("new", lang)))
    session, exchanges = view.session_or(ChatSession()), conversation.read(view.keys)
    limit = view.outline.about.max_tokens
    filled = slots(transcript, exchanges, limit, lang)
    stop = transcript.replies[-1].stop if exchanges else "end"
    talk = [
        tag("h3", say(lang, "chat.conversation")),
        tag("div", filled["chat-turns"], id="chat-turns", class_="chat-pane", tabindex=0),
        notice(say(lang, "chat.full", limit=limit)) if stop == "context" else None,
        _composer(session, lang),
        tag(
            "div",
            _button("go_on", lang) if stop is None and not session.running else None,
            [_button("undo", lang), _button("new", lang)] if exchanges else None,
            class_="row",
        ),
    ]
    count = tag("small", filled["chat-count"], id="chat-count", class_="muted")
    sequence = [
        tag("h3", say(lang, "chat.sequence"), " ", count),
        tag("div", filled["chat-sequence"], id="chat-sequence", class_="chat-pane", tabindex=0),
        caption(say(lang, "chat.hint")),
        tag(
            "div",
            tag("span", say(lang, "chat.key.marker"), class_="chat-token chat-special"),
            tag("span", say(lang, "chat.key.reply"), class_="chat-token chat-new"),
        ),
    ]
    return tag("div", tag("section", talk), tag("section", sequence), class_="chat")


def slots(
    transcript: Transcript, exchanges: Exchanges, limit: int, lang: Language
) -> dict[str, Markup]:
    """The parts that change with each token of a reply, by their ids."""
    if not exchanges:
        return {
            "chat-turns": caption(say(lang, "chat.empty")),
            "chat-sequence": caption(say(lang, "chat.sequence.about")),
            "chat-count": Markup(),
        }
    turns = [
        [_bubble("user", exchange.message, lang), _bubble("assistant", _words(reply, turn), lang)]
        for turn, (exchange, reply) in enumerate(zip(exchanges, transcript.replies, strict=True))
    ]
    last, latest = len(exchanges) - 1, transcript.replies[-1].tokens
    chips = [
        *(_chip(token) for token in transcript.prompt),
        *(_chip(token, **_opener(last, place), tabindex=-1) for place, token in enumerate(latest)),
    ]
    return {
        "chat-turns": tag("div", turns),
        "chat-sequence": tag("div", chips, translate="no"),
        "chat-count": join(say(lang, "chat.count", count=len(chips), limit=limit)),
    }


def _bubble(role: str, content: Child, lang: Language) -> Markup:
    speaker = tag("span", say(lang, f"chat.{role}"), class_="visually-hidden")
    return tag("div", speaker, tag("p", content, translate="no"), class_=f"chat-{role}")


def _words(reply: Reply, turn: int) -> list[Markup]:
    return [
        tag(
            "span",
            token.label if token.is_special else token.text,
            class_="chat-special" if token.is_special else None,
            aria_label=token.label,
            tabindex=0,
            **_opener(turn, place),
        )
        for place, token in enumerate(reply.tokens)
    ]


def _opener(turn: int, place: int) -> dict[str, object]:
    return {"role": "button", "data_action": "chat.open", "data_turn": turn, "data_place": place}


def _chip(token: Token, **opener: object) -> Markup:
    kind = "chat-token" + " chat-special" * token.is_special + " chat-new" * bool(opener)
    chip = tag("span", token.label, class_=kind, **opener)
    return join(chip, tag("br") if token.text.endswith("\n") else None)


def _composer(session: ChatSession, lang: Language) -> Markup:
    box = tag(
        "textarea",
        f"\n{session.draft}",  # a browser drops the first line break
        id="chat-message",
        rows=2,
        placeholder=say(lang, "chat.message"),
        aria_label=say(lang, "chat.message"),
        enterkeyhint="send",
        data_action="chat.draft",
        data_keep=True,
    )
    send = tag("button", say(lang, "chat.send"), id="chat-send", class_="primary")
    button = _button("stop", lang, style=None) if session.running else send
    return tag("form", box, button, class_="joined", data_action="chat.send")


def _button(action: str, lang: Language, style: str | None = "link") -> Markup:
    label, names = say(lang, f"chat.{action}"), {"data_action": f"chat.{action}"}
    return tag("button", label, id=f"chat-{action}", type="button", class_=style, **names)


def _offer(refusal: str, view: View) -> Markup:
    if view.setup.design.preset == SUGGESTED:
        return notice(refusal)
    button = tag(
        "button",
        say(view.lang, "chat.offer"),
        id="chat-offer",
        class_="primary",
        data_action="checkpoints.choose",
        data_model=SUGGESTED,
    )
    about = tag("p", say(view.lang, "chat.offer.about"))
    return tag("div", notice(refusal), about, button, class_="prose")


CONTENT = Content(lambda view: conversation.read(view.keys), conversation.transcript, draw)
