import csv
import shutil

from data_pipeline.errors import InputError
from semtag_jax.runs import jobs, sweep

COMMAND = "sweep", "--config=demo:smoke", "--config.data.loader=resident", "--workdir=out"


def test_a_sweep_shares_a_tagger_survives_a_failure_and_skips_what_is_recorded(semtag, tmp_path):
    blocker = tmp_path / "out/demo-lstm-base-smoke-0"
    blocker.parent.mkdir()
    blocker.write_text("in the way")
    status, out, err = semtag(*COMMAND, "--presets=base st as")
    assert status == 1
    assert "demo-lstm-base-smoke-0 failed" in err
    assert err.count("Resuming the tagger after 20") == 1
    assert err.count("train: 98 pairs") == 1  # The audit, as the data is loaded.
    assert [line.split(" | ")[1] for line in out.splitlines()[2:]] == ["0", "1", "1"]

    shutil.rmtree(tmp_path / "out/demo-lstm-st-smoke-0")
    status, _, err = semtag(*COMMAND, "--presets=st as")
    assert status == 0
    assert "Sweep:" not in err
    rows = list(csv.DictReader((tmp_path / "out/table.csv").read_text().splitlines()))
    assert {(row["presets"], row["n"]) for row in rows} == {("st", "1"), ("as", "1")}
    assert (tmp_path / "out/table.tex").read_text().startswith(r"\begin{tabular}")

    status, _, err = semtag(*COMMAND, "--presets=st", "--config.parser.dropout=0.5")
    assert status == 2
    assert "differs in parser.dropout" in err

    path = tmp_path / "out/records/demo-lstm-st-smoke-0.json"
    path.write_text(path.read_text().replace('"data_fingerprint": "', '"data_fingerprint": "0'))
    assert "differs in the data" in semtag(*COMMAND, "--presets=st")[2]
    assert "| as | 1 |" in (tmp_path / "out/table.md").read_text()


def test_seeds_go_side_by_side_and_alone_if_that_fails(semtag, monkeypatch):
    groups = []

    def run(cells, load):
        groups.append([job.settings.seed for job, *_ in cells])
        if 1 in groups[-1]:
            raise InputError("seed 1 diverges")
        return [{"metrics": {}}] * len(cells)

    monkeypatch.setattr(jobs, "run", run)
    status, out, _ = semtag(*COMMAND, "--seeds=4", "--together=2")
    assert groups == [[0, 1], [0], [1], [2, 3]]
    assert (status, out.splitlines()[-1]) == (1, "| default | 3 |")


def test_a_cell_shows_the_mean_and_the_sample_deviation():
    cells = map(sweep.mean_and_deviation, ([0.5, 0.6, 0.7], [0.25], []))
    assert list(cells) == ["60.0 ± 10.0", "25.0", "–"]


def test_the_name_of_a_side_cannot_break_a_table(semtag, monkeypatch, tmp_path):
    record = {"metrics": {"test_R&D 5% a|b\x1b": {"exact_match": 0.5}}}
    monkeypatch.setattr(jobs, "run", lambda cells, load: [record])
    _, out, _ = semtag(*COMMAND, "--seeds=2")
    tex = (tmp_path / "out/table.tex").read_text().splitlines()
    assert tex[1] == r"presets & n & test R\&D 5\% a\textbar{}b\textbackslash{}x1b exact match \\"
    assert tex[3] == r"default & 2 & 50.0 $\pm$ 0.0 \\"
    assert out.splitlines()[0] == r"| presets | n | test R\&D 5% a\|b\\x1b exact match |"
