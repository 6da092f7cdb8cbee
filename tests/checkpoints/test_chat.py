"""`model.chat`, and the sandbox that a checkpoint's template runs in."""

import pytest

import anatomy
from anatomy.checkpoints import template_sandbox
from tests.checkpoints import chatting, tiny


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return anatomy.load(chatting.checkpoint(tmp_path_factory.mktemp("chat")))


def test_the_tokens_and_the_greedy_reply_are_those_of_transformers(model):
    for turns, expected in zip(chatting.CONVERSATIONS, chatting.expected(), strict=True):
        assert model.run(model.chat_prompt(turns)).ids["decoder"] == expected["prompt"]
        assert list(model.chat(turns, max_tokens=tiny.NEW_TOKENS).ids) == expected["reply"]


def test_plain_texts_take_turns_beginning_with_the_user(model):
    one, three = chatting.CONVERSATIONS
    assert model.chat_prompt("the cat") == model.chat_prompt(one)
    assert model.chat_prompt([turn["content"] for turn in three]) == model.chat_prompt(three)
    system = {"role": "system", "content": "x"}
    assert model.chat_prompt([system, "y"]).count("U:y") == 1


def test_a_text_without_special_tokens_still_gets_its_start_token(model):
    assert model.run("the").tokens == [chatting.END, "the"]


def test_a_reply_ends_at_the_token_that_the_tokenizers_config_names(tmp_path, model):
    pieces, reply = model.preset.tokenizers["decoder"].pieces, chatting.expected()[0]["reply"]
    last = next(token for token in reply if pieces[token].isascii())
    template = chatting.TEMPLATE.replace("eos_token", "bos_token")
    end = {"content": pieces[last].decode()}
    said = anatomy.load(chatting.checkpoint(tmp_path, template, eos_token=end)).chat("the cat")
    assert (list(said.ids), said.stop) == (reply[: reply.index(last) + 1], "end")


def test_a_template_in_its_own_file_comes_before_a_list_in_the_config(tmp_path):
    named = [{"name": "tool_use", "template": "tools"}, {"name": "default", "template": "plain"}]
    folder = chatting.checkpoint(tmp_path, named)
    assert anatomy.load(folder).chat_prompt("hi") == "plain"
    own = "\ufeff{% generation %}\r\n{{ messages | tojson }}{% endgeneration %}\r\n"
    (folder / "chat_template.jinja").write_bytes(own.encode())
    assert anatomy.load(folder).chat_prompt("猫<") == '[{"role": "user", "content": "猫<"}]'


@pytest.mark.parametrize("name", ["japanese-gpt", "translate", tiny.FOLDER / "llama"])
def test_a_model_without_a_template_says_so(name):
    with pytest.raises(anatomy.SettingError, match="has no chat template"):
        anatomy.load(name).chat("私")


def test_a_damaged_template_stops_nothing_but_the_chat(tmp_path):
    folder = chatting.checkpoint(tmp_path)
    (folder / "tokenizer_config.json").write_text("{")
    model = anatomy.load(folder)
    assert model.generate("the", 1).ids
    with pytest.raises(anatomy.CheckpointError, match=r"tokenizer_config\.json is damaged"):
        model.chat("the")


@pytest.mark.parametrize(
    ("turns", "cause"),
    [
        (" ", "is empty"),
        ([], "list of turns"),
        (3, "list of turns"),
        ([{"role": "user"}], "list of turns"),
        ([{"role": "cat", "content": "x"}], "refused this conversation: no such role"),
        ("x" * 100, "has 107 tokens. The model reads up to 96"),
        ("x" * 10**6, "too long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_conversation_that_cannot_be_read_is_refused_by_its_cause(model, turns, cause):
    with pytest.raises(anatomy.TextError, match=cause):
        model.chat(turns)


def doubling(start, step):
    loop = f"{{% for _ in range(99) %}}{{% set n.a = {step} %}}{{% endfor %}}"
    return f"{{% set n = namespace(a={start}) %}}{loop}{{{{ n.a }}}}"


@pytest.mark.parametrize(
    "template",
    [
        "{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
        "{{ 'x' * 9999 * 9999 * 9999 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ ('x' * 999999) | replace('x', 'x' * 999999) }}",
        "{{ range(99999) | map('string') | join('x' * 999999) }}",
        "{{ 'x'.ljust(99999999999) }}",
        "{{ 'x' | center('99999999999' | int) }}",
        doubling("'x'", "n.a ~ n.a"),
        doubling("[]", "[n.a, n.a]"),
    ],
)
def test_a_template_that_would_run_away_is_stopped(template):
    with pytest.raises(anatomy.CheckpointError, match="was stopped"):
        template_sandbox.render(template, {})


def test_a_template_is_stopped_at_its_deadline(monkeypatch):
    monkeypatch.setattr(template_sandbox, "SECONDS", -1)
    with pytest.raises(anatomy.CheckpointError, match="was stopped"):
        template_sandbox.render("{{ 1 }}", {})


@pytest.mark.parametrize(
    "template",
    [
        "{{ ''.__class__.__mro__ }}",
        "{% include 'config.json' %}",
        "{{ messages.append(1) }}",
        "{{ '%99999999999d' % 1 }}",
        "{{ '{:99999999999}'.format(1) }}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{% if %}",
        "{{ 1 / 0 }}",
    ],
)
def test_a_broken_or_prying_template_gets_a_message(template):
    with pytest.raises(anatomy.CheckpointError, match="is broken"):
        template_sandbox.render(template, {"messages": []})


def test_the_sandbox_leaves_the_usual_idioms_as_they_are():
    from jinja2 import Environment

    template = """
        {% macro line(t) %}<{{ t.role }}>{{ t.content.split('|')[-1].strip() }}{% endmacro %}
        {% set seen = namespace(last=-1) %}
        {% for turn in messages[::-1] if turn.role != 'tool' %}
            {% if loop.index0 % 2 == 0 and tools is not defined %}{% set seen.last = loop.index %}
            {% else %}{% continue %}{% endif %}
            {% set text %}{{ line(turn) | replace('a', 'bb') }}{% endset %}{{ text * 2 }}
        {% endfor %}
        {{ seen.last }} {{ messages | selectattr('role', 'equalto', 'user') | list | length }}"""
    variables = {"messages": chatting.CONVERSATIONS[1] * 30}
    plain = Environment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    assert template_sandbox.render(template, variables) == plain.from_string(template).render(
        variables
    )
