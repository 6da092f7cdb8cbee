"""Trains the code in the editor, and shows the loss, samples and attention as it learns."""

from contextlib import suppress
from dataclasses import dataclass

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.types import Setup
from anatomy.engine.cache import run_of
from anatomy.render.markup import Markup, join, tag
from anatomy.tabs import overview
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.markup import caption, notice
from anatomy.tabs.train import curves, settings
from anatomy.tabs.train.job import Snapshot
from anatomy.tabs.train.session import Training, TrainSession
from anatomy.training.plan import ModelSizes
from anatomy.training.shapes import sizes_of


@dataclass(frozen=True)
class Present:
    """The sizes and attention of the model on show."""

    sizes: ModelSizes
    attention: tuple[overview.Layer, ...]


def options(view: View) -> None:
    """The request needs none, but settings that cannot be trained with are refused here."""
    settings.job_of(view)


def request(setup: Setup, _: None, lang: Language) -> Present:
    run = run_of(setup)
    with suppress(StepError):
        return Present(sizes_of(run.model.preset), overview.survey(run))
    return Present(sizes_of(run.model.preset), ())


def draw(present: Present, view: View) -> Markup:
    lang, session = view.lang, view.session_or(TrainSession())
    form, training = settings.form(view, present.sizes, session), session.training
    if session.is_starting:
        return join(form, tag("p", say(lang, "train.starting"), role="status"))
    place = training.place_of(view.setup.design) if training else None
    if training is None or place is None:
        task = settings.job_of(view).task
        about = say(lang, f"train.about.{task.rpartition('-')[2]}")
        return join(form, tag("p", about, class_="prose"), caption(say(lang, "train.about")))
    shown = training.snapshots[place]
    heads = (
        tag("h3", say(lang, "train.attention")),
        overview.draw(overview.Survey(present.attention), view),
    )
    return join(
        form,
        _notices(training, lang),
        tag(
            "div",
            curves.chart(training.snapshots, training.job.plan.steps, shown, lang),
            _samples(shown, lang),
            tag("section", heads, id="train-heads") if present.attention else None,
            id="train-results",
        ),
    )


def _notices(training: Training, lang: Language) -> list[Markup]:
    texts = (training.failure, "bad"), (training.remark, "")
    return [notice(text.text(lang), kind) for text, kind in texts if text]


def _samples(shown: Snapshot, lang: Language) -> Markup:
    rows = (
        tag(
            "li",
            tag("span", each.before, tag("b", each.written), each.after, translate="no"),
            tag("small", say(lang, f"train.{each.verdict}_sample"), class_=f"train-{each.verdict}"),
        )
        for each in shown.samples
    )
    title = tag("h3", say(lang, "train.samples"))
    is_judged = any(each.verdict in ("right", "wrong") for each in shown.samples)
    about = caption(say(lang, f"train.samples.{'judged' if is_judged else 'about'}"))
    return tag("section", title, tag("ul", rows), about, id="train-samples")


CONTENT = Content(options, request, draw)
