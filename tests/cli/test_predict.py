import json
import subprocess
import sys

from data_pipeline.execution import SqliteExecutor
from semtag_jax import Parse, Parser

PROGRAM = """
import sys
from semtag_jax import cli
status = cli.main(sys.argv[1:])
assert not {"tensorflow", "orbax"} & set(sys.modules)
sys.exit(status)
"""


def test_each_line_of_a_file_gets_one_line(semtag, version_1_run, tmp_path):
    lines = ["flights from Seoul to Oslo", "", "to " * 600, "zeppelin flights from Seoul to Lima"]
    (tmp_path / "questions.txt").write_text("\r\n".join(lines), encoding="utf-16")
    status, out, err = semtag("predict", f"--workdir={version_1_run}", "--input=questions.txt")
    first, blank, too_long, last = out.splitlines()
    assert (status, blank, too_long) == (0, "", "")
    assert "oslo:ci" in first
    assert "lima:ci" in last
    assert "line 3: the utterance has over 512" in err
    assert "line 4: unknown words: zeppelin" in err


def test_n_best_and_tags_stay_on_one_line(semtag, version_1_run):
    command = "predict", "flights from Seoul to Oslo", f"--workdir={version_1_run}", "--n_best=2"
    _, text, _ = semtag(*command, "--tags")
    fields = json.loads(semtag(*command, "--json")[1])
    first, _, second, _, tags = text.rstrip("\n").split("\t")
    assert [first, second] == [fields["meaning"], fields["alternatives"][0]["meaning"]]
    assert tags.endswith("Oslo/to")


def test_control_characters_reach_neither_the_terminal_nor_a_cell(
    semtag, version_1_run, monkeypatch
):
    name = "a\tb\n\x1b[2J\x9b\u2028"
    parse = Parse(name, (name,), ("to",), unknown_words=(name,), warnings=(name,))
    monkeypatch.setattr(Parser, "parse", lambda _, questions, **__: [parse] * len(questions))
    command, shown = ("predict", f"--workdir={version_1_run}", "x"), r"a\tb\n\x1b[2J\x9b\u2028"
    _, out, err = semtag(*command, "--tags")
    assert out == f"{shown}\t{shown}/to\n"
    assert err == f"line 1: unknown words: {shown}\nline 1: {shown}\n"
    _, out, _ = semtag(*command, "--json")
    assert out.removesuffix("\n").isprintable() and json.loads(out)["meaning"] == name


def test_a_database_that_has_gone_is_said_once(semtag, sql_run, monkeypatch):
    def run(self, *arguments, whole=SqliteExecutor.run):
        self.path.unlink(missing_ok=True)
        return whole(self, *arguments)

    monkeypatch.setattr(SqliteExecutor, "run", run)
    options = f"--workdir={sql_run}", f"--database={sql_run.parent / 'ships.sqlite'}"
    _, out, err = semtag("predict", *options, *["ships from Lide"] * 3)
    assert (out.count("SELECT"), err.count("ships.sqlite")) == (3, 1)


def test_standard_input_is_answered_as_it_arrives_without_tensorflow_or_writes(version_1_run):
    before = {path: path.stat().st_mtime_ns for path in version_1_run.rglob("*")}
    command = [sys.executable, "-c", PROGRAM, "predict", f"--workdir={version_1_run}"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"flights from Seoul to Oslo\n")
        assert b"oslo:ci" in process.stdout.readline()
        assert b"lima:ci" in process.communicate(b"flights from Seoul to Lima")[0]
    assert process.returncode == 0
    assert before == {path: path.stat().st_mtime_ns for path in version_1_run.rglob("*")}
