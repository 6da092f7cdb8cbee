"""The form that starts a training. Its settings are address keys, so a lesson can prepare them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, cast, get_args

from anatomy.core import user_input
from anatomy.core.catalogue import say
from anatomy.core.types import About
from anatomy.render.markup import Markup, tag
from anatomy.tabs.content import View
from anatomy.tabs.shared.controls import SET, control_row, labelled, selector
from anatomy.tabs.shared.markup import caption
from anatomy.tabs.train.job import OWN, Job
from anatomy.tabs.train.session import TrainSession
from anatomy.training import corpus, tasks
from anatomy.training.plan import ModelSizes, Start, Unit, check_choice, usual_rate

_TASKS = (*tasks.NAMES, *OWN)
_SIZES = [each.name for each in fields(ModelSizes)]


def job_of(view: View, sizes: ModelSizes | None = None) -> Job:
    """The address's settings. `sizes` are the model's own, which a task may need more than."""
    keys = view.keys
    task = keys.get("task") or _usual_task(view.outline.about)
    by, start = keys.get("by", "words"), keys.get("start", "random")
    check_choice("task", task, _TASKS)
    check_choice("by", by, get_args(Unit))
    usual = tasks.usual_plan(task, sizes or ModelSizes(), cast(Start, start))
    plan = replace(
        usual,
        **_wholes(keys, {"steps": "steps", "train_seed": "seed"}),
        rate=user_input.number(keys["rate"]) if "rate" in keys else None,
        sizes=replace(usual.sizes, **_wholes(keys, {name: name for name in _SIZES})),
    )
    plan.check()
    return Job(task, plan, cast(Unit, by))


def _wholes(keys: Mapping[str, str], names: Mapping[str, str]) -> dict[str, Any]:
    return {name: user_input.whole(keys[key]) for key, name in names.items() if key in keys}


def _usual_task(about: About) -> str:
    """The built-in task that best suits the model on show."""
    if about.family == "encoder-decoder":
        return "translation"
    words = about.vocabulary
    if all(len(word) == 1 and word.isupper() for word in words):
        return "patterns"
    return "english" if all(word.isascii() for word in words) else "japanese"


def form(view: View, sizes: ModelSizes, session: TrainSession) -> Markup:
    lang, job = view.lang, job_of(view, sizes)
    choices = ((task, say(lang, f"training.task.{task}")) for task in _TASKS)
    start = tag(
        "button",
        say(lang, "train.start"),
        id="train-start",
        class_="primary",
        disabled=session.is_running,
    )
    more = tag(
        "button",
        say(lang, "train.settings"),
        id="train-more",
        type="button",
        class_="quiet",
        data_action="train.settings",
        aria_expanded=session.shows_settings,
    )
    return tag(
        "form",
        control_row(selector(say(lang, "train.task"), "task", choices, job.task), start, more),
        _settings(view, job, sizes) if session.shows_settings else None,
        _sentences(view, job, session) if job.task in OWN else None,
        id="train-form",
        data_action="train.start",
    )


def _settings(view: View, job: Job, sizes: ModelSizes) -> Markup:
    """An empty box shows the value that it stands for."""
    lang, plan = view.lang, job.plan

    def box(key: str, usual: object) -> Markup:
        control = tag(
            "input",
            id=f"tabs-{key}",
            name=key,
            value=view.keys.get(key, ""),
            placeholder=usual,
            inputmode="decimal",
            autocomplete="off",
            data_action=SET,
            data_keep=True,
        )
        return labelled(say(lang, f"train.{key}"), control)

    rate = usual_rate(plan.sizes.d_model or sizes.d_model or 1)
    starts = ((start, say(lang, f"train.start.{start}")) for start in get_args(Start))
    return tag(
        "div",
        control_row(
            selector(say(lang, "train.from"), "start", starts, plan.start),
            box("steps", plan.steps),
            box("rate", f"{rate:.3g}"),
            box("train_seed", plan.seed),
        ),
        control_row(
            box(name, getattr(plan.sizes, name) or getattr(sizes, name)) for name in _SIZES
        ),
        id="train-settings",
    )


def _sentences(view: View, job: Job, session: TrainSession) -> Markup:
    lang = view.lang
    units = ((unit, say(lang, f"train.by.{unit}")) for unit in get_args(Unit))
    hint = say(lang, "train.sentences.pairs" if job.task == "own-pairs" else "train.sentences")
    box = tag(
        "textarea",
        "\n" + session.sentences,  # HTML drops a first newline
        id="train-sentences",
        rows=5,
        placeholder=hint,
        aria_label=hint,
        spellcheck="false",
        data_action="train.sentences",
        data_live=True,
        data_keep=True,
    )
    limits = {"length": corpus.MAX_LENGTH, "characters": f"{corpus.MAX_CHARACTERS:,}"}
    by = selector(say(lang, "train.by"), "by", units, job.by)
    return tag("div", box, control_row(by, caption(say(lang, "train.limits", **limits))))
