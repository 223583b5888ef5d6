"""What was released keeps working: its documented names, and the run folders that it wrote.

The archives in fixtures/format-1/ were made by commit fe9fe83, and those in fixtures/format-2/ by
43c40d6, on made-up pairs. Each holds a run folder or an export, its data, and in frozen.json its
flags and what it answered then. Never make one again.
"""

import json
import pathlib
import pkgutil
import shutil
import tarfile

import jax
import numpy as np
import pytest

from semtag_jax import InputError, Parser
from semtag_jax.runs import start
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.jobs import Job

ARCHIVES = {
    f"{path.parent.name}/{path.name.partition('.')[0]}": path
    for path in sorted((pathlib.Path(__file__).parent / "fixtures").glob("format-*/*.tar.xz"))
}
of_runs = pytest.mark.parametrize(
    "frozen", [name for name in ARCHIVES if not name.endswith("export")], indirect=True
)

NAMES = {
    "semtag_jax": "InputError Parse Parser Parser.load Parser.parse Parser.warmup Table",
    "semtag_jax.em": "posterior harden loss log_likelihood",
    "semtag_jax.config": "build load",
    "semtag_jax.experiment": "run",
    "semtag_jax.runtime": "cache_compiled_programs keep_freed_memory",
    "semtag_jax.evaluation.report": "write",
    "data_pipeline.text": "tokenize",
    "data_pipeline.entities": "Linker Linker.anonymize Linker.readings Linker.to_json "
    "Linker.from_json learn_linker learn_marker_linker read_lexicon",
    "data_pipeline.corpora": "CORPORA",
    "data_pipeline.corpora.builder": "CorpusBuilder",
    "data_pipeline.schemas.tool_lists": "read",
    "data_pipeline.errors": "MeaningError",
    "data_pipeline.example": "Example",
    "data_pipeline.formalisms": "FORMALISMS detect Formalism Formalism.tokenize Formalism.parse "
    "Formalism.write Formalism.fit Formalism.mirrors_phrases Formalism.canonical "
    "Formalism.constant",
    "data_pipeline.formalisms.brackets": "nest",
    "data_pipeline.formalisms.detection": "detect",
    "data_pipeline.formalisms.spacing": "learn gap",
    "data_pipeline.formalisms.tokens": "Tokens",
    "data_pipeline.formalisms.tree": "Leaf Node Role",
}


@pytest.mark.parametrize("module", NAMES)
def test_every_documented_name_is_at_its_documented_path(module):
    if module.endswith("builder"):
        pytest.importorskip("tensorflow_datasets")
    for name in NAMES[module].split():
        assert pkgutil.resolve_name(f"{module}:{name}") is not None


@pytest.fixture(params=ARCHIVES)
def frozen(request, tmp_path, monkeypatch):
    """Unpacks an archive in the working folder, and returns its frozen.json."""
    with tarfile.open(ARCHIVES[request.param]) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path))
    return json.loads((tmp_path / "frozen.json").read_bytes())


def assert_same(parse, expected):
    for field in ("meaning", "error", "truncated"):
        assert getattr(parse, field) == expected[field]
    for field in ("words", "tags", "unknown_words"):
        assert list(getattr(parse, field)) == expected[field]
    for field in expected.keys() & {"data", "spans", "arcs", "warnings"}:
        assert json.loads(json.dumps(parse.to_json()[field])) == expected[field]
    for field in ("score", "confidence"):
        assert getattr(parse, field) == pytest.approx(expected[field], abs=2e-3)
    for pair in zip(parse.alternatives, expected["alternatives"], strict=True):
        assert_same(*pair)


def as_released(new, old):
    """Leaves out the keys that were added since. Confidences differ in their last digits."""
    if isinstance(old, dict):
        return {key: as_released(new[key], old[key]) for key in old}
    return pytest.approx(new, abs=1e-4)


def without_later_fields(saved):
    """Leaves out what formalisms, readers and catalogues have saved since format 2."""
    if not isinstance(saved, dict):
        return saved
    later = {
        *("plain_functors", "keywords", "marks", "symbolic_atoms"),
        "spaced_thousands",
        "first_year",
        "endings",
        "may_be_bare",
        "synonyms",
        "grammar",
        "is_open",
        *("spellings", "carriers", "cut_log_odds"),
        *("description", "descriptions", "answers", "undoes", "reversals", "units"),
    }
    return {key: without_later_fields(saved[key]) for key in saved.keys() - later}


def test_a_released_run_folder_predicts_what_it_did(frozen):
    parses = Parser.load("run").parse(frozen["questions"], frozen["table"], n_best=2)
    for pair in zip(parses, frozen["parses"], strict=True):
        assert_same(*pair)


@of_runs
def test_an_unfinished_folder_resumes_only_if_its_checkpoints_fit(frozen):
    name, *flags = (flag.removeprefix("--config").lstrip(".=") for flag in frozen["flags"])
    job = Job(name, dict(flag.split("=", 1) for flag in flags))
    request, folder = start.RunRequest(job.settings, "run"), RunFolder("run")
    (folder.path / "preprocessor.json").unlink()
    with start.begin(request):
        pass
    saved = folder.read("vocabularies.json")
    folder.write("vocabularies.json", other := saved | {"words": ["~", *saved["words"][1:]]})
    with pytest.raises(InputError, match=r"other words .* --overwrite"), start.begin(request):
        pass
    assert folder.read("vocabularies.json") == other


@of_runs
def test_a_released_run_folder_is_scored_and_resumed_to_the_same_results(frozen, semtag, tmp_path):
    before = shutil.copytree(tmp_path / "run", tmp_path / "before")
    metrics = json.loads((before / "metrics.json").read_bytes())
    assert (
        as_released(json.loads(semtag("evaluate", "--workdir=run", "--json")[1]), metrics)
        == metrics
    )

    status, _, log = semtag(*frozen["flags"], "--workdir=run")
    assert (status, "Resuming the parser" in log) == (0, True)
    assert as_released(json.loads((tmp_path / "run/metrics.json").read_bytes()), metrics) == metrics
    old, new = RunFolder(before), RunFolder(tmp_path / "run")
    for name in [f"weights/{path.name}" for path in old.files("weights")]:
        jax.tree.map(np.testing.assert_array_equal, new.read(name), old.read(name))
    for name in [f"tagged/{path.name}" for path in old.files("tagged")]:
        assert new.read(name) == old.read(name)
    assert without_later_fields(new.read("vocabularies.json")) == old.read("vocabularies.json")
    old, new = (folder.read("predictions/test.jsonl") for folder in (old, new))
    assert [line["prediction"] for line in new] == [line["prediction"] for line in old]
