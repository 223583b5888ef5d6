"""The poster's parser with all its parts, in one whole run on made-up Prolog."""

import itertools

import pytest

from semtag_jax import Parser, config, experiment
from semtag_jax.runs.folder import RunFolder

NAMES = ["".join(letters) for letters in itertools.product("bdklmr", "aeiou", ["na", "to"])]
PAIRS = {
    "which lakes are in {}": "answer(A,(lake(A),in(A,B),const(B,landid({}))))",
    "which lands border {}": "answer(A,(land(A),border(A,B),const(B,landid({}))))",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poster")
    names = [*NAMES[:30], *map(" ".join, zip(NAMES[30::2], NAMES[31::2], strict=True))]
    lines = [
        f"{question.format(name)}\t{meaning.format(repr(name) if ' ' in name else name)}\n"
        for name, (question, meaning) in zip(names, itertools.cycle(PAIRS.items()))
    ]
    (folder / "pairs.tsv").write_text("".join(lines))
    overrides = {
        "data.path": folder / "pairs.tsv",
        "data.loader": "resident",
        "data.link_entities": False,
        "data.de_bruijn": True,
        "data.spell_names": True,
        "augment.recombination": "entity,nesting,concat",
        "parser.copying": True,
        "parser.size": 32,
        "parser.encoder_layers": 1,
        "parser.decoder_layers": 1,
        "parser.steps": 350,
        "parser.eval_every": 350,
        "parser.batch_size": 8,
        "parser.learning_rate": 0.01,
        "parser.word_dropout": 1,
        "augment.recombination_epochs": 5,
        "decode.constrained": True,
    }
    overrides["data.refit"] = False
    settings = config.load("custom:tsp,base,smoke", {k: str(v) for k, v in overrides.items()})
    experiment.run(settings, folder / "run")
    return RunFolder(folder / "run")


def test_a_name_that_training_never_saw_is_copied_into_ordinary_prolog(run):
    parser = Parser.load(run.path).with_settings({"decode.min_confidence": 0})
    (parse,) = parser.parse(["which lakes are in Zubrowka"])
    assert parse.meaning == PAIRS["which lakes are in {}"].format("zubrowka")
    assert parse.valid and parse.unknown_words == ("Zubrowka",)


def test_a_run_with_de_bruijn_variables_has_the_posters_measures(run):
    metrics = run.read("metrics.json")["test"]
    assert 0 < metrics["exact_match"] <= metrics["jaccard_strict"] <= metrics["jaccard"] <= 1


def test_the_report_maps_every_head_of_the_encoder_and_the_decoder(run):
    assert (run.path / "report.html").read_text().count("<figcaption>Head ") == 3 * 4
