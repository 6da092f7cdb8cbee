import csv
import json
import socket
import tomllib
from xml.etree import ElementTree

import pytest

import anatomy
from anatomy.cli.main import COMMANDS, main
from anatomy.core.paths import ROOT
from anatomy.presets.library import load_preset, to_json
from anatomy.site import tools
from anatomy.site.presets import presets


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: anatomy {name}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "cell", ["0 0 2", "0,0,2", "[0, 0, 2]", "０、０、２", "0 私 猫", "[0, 「私」, 2]"]
)
def test_explain_prints_the_derivation_of_a_cell_however_it_is_typed(command, cell):
    status, out, _ = command(f"explain attn --text 私は猫が好き {cell}")
    assert status == 0
    assert "attn[0, 私, 猫]" in out
    assert "= 0.977" in out


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("attn[0, これ, 花]", "attn 0 0 3"),
        ("attn[0, kore, はな]", "attn 0 0 3"),
        ("ａｔｔｎ［０、これ、花］", "attn 0 0 3"),
        ("attn[0][0][-1]", "attn 0 0 4"),
        ("W_E[花, beauty]", "W_E 4 8"),
        ("Q[1, 花, 'predicate→noun']", "Q 1 3 0"),
        ("attn[0, 花#2, は] --text 花は花", "attn 0 2 1 --text 花は花"),
    ],
)
def test_a_cell_may_be_written_as_lessons_write_it(command, typed, numbers):
    assert command(f"explain {typed}") == (0, command(f"explain {numbers}")[1], "")


def test_the_version_is_the_projects(command):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert command("--version") == (0, f"anatomy {project['version']}\n", "")


@pytest.mark.parametrize(
    ("first", "name"), [("W_Q", "a.csv"), ("attn[0,:,:]", "a.svg"), ("attn 0 0 3", "a.tex")]
)
def test_export_replaces_an_earlier_export_until_someone_changes_it(command, tmp_path, first, name):
    again = f"export attn 1 {'0 0' * name.endswith('tex')} -o {name}"
    assert command(f"export {first} -o {name}")[0] == 0
    before = (tmp_path / name).read_bytes()
    assert command(again)[0] == 0
    assert (tmp_path / name).read_bytes() != before
    (tmp_path / name).write_bytes(before + b"my notes")
    assert "--force" in command(again)[2]
    assert (tmp_path / name).read_bytes() == before + b"my notes"
    assert command(f"{again} --force")[0] == 0


@pytest.mark.parametrize("text", ["name,mark\r\nA,85.5\r\n", "<svg></svg>", "\\begin{align*}\nx"])
def test_export_keeps_a_file_that_it_did_not_write(command, tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode("utf-8-sig"))
    assert command("export W_Q -o a.csv")[0] == 1
    assert (tmp_path / "a.csv").read_bytes() == text.encode("utf-8-sig")


@pytest.mark.parametrize("option", ["--source", "--preset"])
def test_export_never_replaces_its_input(command, tmp_path, option):
    (tmp_path / "mine.py").write_text("mine")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "mine.py")
    assert "an input" in command(f"export W_Q {option} mine.py -o link.csv --force")[2]
    assert (tmp_path / "mine.py").read_text() == "mine"


def test_explain_lists_the_steps_when_none_is_named(command):
    listed = [line.split()[0] for line in command("explain")[1].splitlines()]
    assert listed == anatomy.load("japanese-mini").run("私").steps


def test_explain_follows_edited_code_as_windows_saves_it(command, tmp_path):
    source = anatomy.load("japanese-mini").source.replace(" / d_k**0.5", "")
    (tmp_path / "mine.py").write_text(source, "utf-8-sig", newline="\r\n")
    assert "√" in command("explain scores 0 0 3")[1]
    status, out, _ = command("explain scores 0 0 3 --source mine.py")
    assert status == 0
    assert "√" not in out


def test_export_writes_the_numbers_that_the_model_computed(command, tmp_path):
    run = anatomy.load("japanese-mini").run("私は猫が好き")
    for name in ("a.csv", "a.svg"):
        assert command(f"export attn 1 --text 私は猫が好き -o {name}")[0] == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[1:] == run.tokens
    assert [list(map(float, row[1:])) for row in rows] == run["attn"][1].tolist()
    assert "0.948" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    latex = command("export attn 1 4 2 --text 私は猫が好き --format latex")[1]
    assert latex.strip() == run.explain("attn", 1, 4, 2).latex.strip()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("explain attn 0 0 9", "2 × 5 × 5"),
        ("explain attn 0 x", "0 x"),
        ("explain attn[0, 猫, 花]", "猫"),
        ("explain attn[0, 花, 花] --text 花は花", "花#2"),
        ("explain atn 0", "atn"),
        ("explain --text 犬 --lang ja", "語彙"),
        ("explain --preset nothing", "japanese-mini"),
        ("explain --source absent.py", "absent.py"),
        ("export attn 0", "--format"),
        ("export attn -o a.svg", "anatomy export attn 0"),
        ("export attn 0 -o absent/a.svg", "absent"),
        ("build absent", "absent is not a folder"),
        ("build .", "no presets"),
        ("serve --port 70000", "70000"),
    ],
)
def test_bad_input_gets_one_message_that_names_the_cause(command, line, cause):
    status, out, err = command(line)
    assert (status, out) == (1, "")
    assert cause in err
    assert err.count("\n") == 1


def test_serve_says_that_a_port_is_taken(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = command(f"serve --port {taken.getsockname()[1]}")
    assert status == 1
    assert "--port" in err


def test_build_leaves_another_site_alone(command, tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    assert "another site" in command("build --out .")[2]
    assert (tmp_path / "index.html").read_text() == "my home page"


def test_a_missing_node_gets_one_clear_line(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(anatomy.AnatomyError, match=r"Node\.js 20 or later"):
        tools.program.__wrapped__("node")


def test_only_a_teachers_presets_and_lessons_are_published(tmp_path):
    own = {
        "translate.py": load_preset("japanese-mini").recipe,
        "mine.json": to_json(load_preset("random")),
        "lessons/extra.md": "---\nformat: 1\n---\n# Extra",
        "lessons/.draft.md": "# Draft",
        "marks.csv": "name,mark",
        "notes.md": "private",
    }
    tools.write_tree(tmp_path, {name: text.encode() for name, text in own.items()})
    built_in, files = presets(None), presets(tmp_path)
    added = {"presets/translate.py", "presets/mine.json", "presets/lessons/extra.md"}
    assert files.keys() - built_in.keys() == added
    assert built_in.keys() - files.keys() == {"presets/translate.json"}
    assert json.loads(files["presets/index.json"])[-1]["name"] == "mine"


def test_a_teachers_broken_preset_stops_the_build_and_is_named(command, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    status, _, err = command("build .")
    assert status == 1
    assert "broken.json" in err
    assert not (tmp_path / "_site").exists()


@pytest.mark.parametrize("cell", ["attn 0 0 2", "Q 0 0 0", "E 0 0", "W_1 0 0"])
def test_export_writes_a_whole_document_and_replaces_it_with_more_digits(command, tmp_path, cell):
    for options in ("", "--document", "--document --digits 6"):
        assert command(f"export {cell} -o {tmp_path / 'a.tex'} {options}")[0] == 0
    step, *index = cell.split()
    model = anatomy.load("japanese-mini")
    derivation = model.run(model.preset.sentences[0]).explain(step, *map(int, index), digits=6)
    assert (tmp_path / "a.tex").read_text("utf-8") == derivation.latex_document
    assert command(f"explain {cell} --digits 6")[1].strip() == repr(derivation)


def test_a_patch_reaches_explain_and_export(command):
    cell = "--text 私は猫が好き --patch attn[0,私]＝@私は本を読む --patch X+=1 --patch ffn_h=mean"
    status, out, _ = command(f"explain attn 0 0 2 {cell}")
    assert status == 0 and "by hand" in out and "= 0.977" in out
    rows = list(
        csv.reader(command("export attn 1 --format csv --patch attn[1]=0.5")[1].splitlines())
    )
    assert {float(cell) for row in rows[1:] for cell in row[1:]} == {0.5}
    assert "is not a change" in command("explain attn 0 0 0 --patch attn")[2]


@pytest.mark.parametrize("table", ["heads", "tokens", "previous", "direct"])
def test_effects_prints_the_numbers_of_the_python_interface(command, table):
    line = f"effects C --minus E --preset induction --text ABCDAB --against ABEDAB --table {table}"
    status, out, err = command(line)
    found = anatomy.load("induction").effects("ABCDAB", "C", minus="E", against="ABEDAB")
    last = {
        "heads": found.heads[-1, -1],
        "tokens": found.tokens[-1, -1],
        "previous": found.scores("previous")[-1, -1],
        "direct": found.direct.constant,
    }
    assert status == 0 and float(out.split()[-1]) == pytest.approx(last[table], abs=1e-3)
    assert f"{found.before:.3f}" in err
