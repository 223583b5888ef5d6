"""Made-up pairs that nest at most twice, and questions that nest deeper."""

import dataclasses
import itertools
import json
import shutil

import pytest

from data_pipeline.batches import UNKNOWN, Instance
from semtag_jax import InputError, Parser, config, experiment
from semtag_jax.families.attach import search
from semtag_jax.families.attach.spelling import PLACEHOLDER, Spelling
from semtag_jax.families.attach.walks import Step
from semtag_jax.runs.folder import VOCABULARIES, RunFolder

KIN = ["mother", "rival", "tutor", "cousin", "heir", "guest", "judge"]
PEOPLE = ["baker", "sailor", "miner", "poet", "vicar", "tailor", "nurse", "smith"]
SMALL = {"steps": 300, "eval_every": 300, "size": 32, "buckets": 1, "learning_rate": 0.02}


def pair(*chain):
    return "who is the " + " of the ".join(chain), f"ask({'('.join(chain)}(all{')' * len(chain)})"


def settings(folder):
    flags = {f"parser.{key}": str(value) for key, value in SMALL.items()}
    flags |= {"data.train": str(folder / "train.tsv"), "data.loader": "resident"}
    return config.load("custom", flags | {"data.refit": "false", "augment.grafted_pairs": "600"})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kin")
    chains = [*itertools.product(KIN, PEOPLE), *itertools.product(KIN, KIN, PEOPLE)]
    (folder / "train.tsv").write_text("".join("\t".join(pair(*c)) + "\n" for c in chains))
    experiment.run(settings(folder), folder / "run")
    return RunFolder(folder / "run")


def test_custom_takes_the_family_for_such_pairs(folder):
    assert folder.settings().parser.family == "attach"


def test_meanings_nest_deeper_than_in_training(folder):
    questions, meanings = zip(*(pair(*KIN[:depth], "poet") for depth in (3, 4, 6)), strict=True)
    assert tuple(parse.meaning for parse in Parser.load(folder.path).parse(questions)) == meanings


def test_a_run_on_other_graphs_is_not_resumed_and_keeps_its_labels(folder, tmp_path):
    copy = RunFolder(shutil.copytree(folder.path, tmp_path / "run"))
    saved = copy.read(VOCABULARIES)
    saved["inventory"]["shared"] = ["1"]
    copy.write(VOCABULARIES, saved)
    with pytest.raises(InputError, match="other labels or roles"):
        experiment.run(settings(folder.path.parent), copy.path)
    assert copy.read(VOCABULARIES) == saved


def test_the_unknown_word_is_where_every_embedding_starts(folder):
    embedding = folder.weights("parser")["params"]["embedding"]
    assert not embedding[UNKNOWN].any()
    assert embedding[UNKNOWN + 1 :].any()


def test_a_word_that_is_not_linked_is_no_name_among_fixed_symbols(folder):
    predictor = Parser.load(folder.path).predictors[0]
    inventory = dataclasses.replace(predictor.structure.inventory, labels=[PLACEHOLDER])
    structure = dataclasses.replace(predictor.structure, inventory=inventory)
    question, steps = (
        Instance(("now",), (), copies=("now",)),
        [Step(0, 0, 0, 0, 0), Step(0, 1, 1, 1, 1)],
    )

    def objections(structure):
        changed = dataclasses.replace(predictor, structure=structure)
        return changed._candidate(question, steps, 0.0, is_cut=False).objections

    assert objections(structure) == ("'now' stands where a name does, but is no name",)
    assert not objections(dataclasses.replace(structure, spelling=Spelling({}, is_open=True)))


def test_json_gives_the_arcs(folder, semtag):
    _, out, _ = semtag("predict", f"--workdir={folder.path}", "--json", pair("heir", "miner")[0])
    arcs = [(arc["head"], arc["dependent"]) for arc in json.loads(out)["arcs"]]
    assert (arcs[0][0], arcs[-1]) == (None, (3, 6))


def test_a_search_that_reaches_its_limit_closes_the_graph_and_says_so(folder, monkeypatch):
    monkeypatch.setattr(search, "MAX_ARCS", 4)
    parser = Parser.load(folder.path).with_settings({"decode.beam_size": 1})
    (parse,) = parser.parse([pair(*KIN, "poet")[0]])
    assert parse.guess.count("(") == parse.guess.count(")") == 3
    assert "limit of 4 arcs" in parse.warnings[0]


@pytest.mark.parametrize("count", [16, 32, 50, 80, 130, 260, 500])
def test_padding_at_most_doubles_a_question(folder, monkeypatch, count):
    def recorded(models, beam_size, params, batch):
        raise InterruptedError(batch["words"].shape[1])

    monkeypatch.setattr(search, "search", recorded)
    with pytest.raises(InterruptedError) as stopped:
        Parser.load(folder.path).parse(["heir " * count])
    assert count < stopped.value.args[0] <= 2 * count


def test_sql_is_refused_in_one_message(tmp_path):
    rows = (f"list the {name}\tSELECT {name} FROM town\n" for name in KIN + PEOPLE)
    (tmp_path / "sql.tsv").write_text("".join(rows))
    flags = {"data.path": str(tmp_path / "sql.tsv"), "data.loader": "resident"}
    with pytest.raises(InputError, match="those of the sql formalism are not"):
        experiment.run(config.load("custom:attach,smoke", flags), tmp_path / "run")
