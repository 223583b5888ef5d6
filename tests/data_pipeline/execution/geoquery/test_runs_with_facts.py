"""What a fact base gives a parser besides answers: its names and its types."""

import dataclasses
import pathlib

import pytest

from data_pipeline import DataSettings
from data_pipeline.batches import Vocabularies
from data_pipeline.corpora import databases
from data_pipeline.corpora.dataset import Dataset
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.prediction.ranker import Ranker
from semtag_jax.prediction.ranker_models import RankerModels
from semtag_jax.runs import ranker_fitting

PAIRS = [
    (f"{symbol}s in {name}", f"answer({symbol}(loc_2(stateid('{name}'))))")
    for symbol, name in [("river", "avon"), ("lake", "avon"), ("lake", "cole"), ("river", "isle")]
]
LONG_NAMES = [f"{a} {b}" for a in ("old", "far", "low", "big") for b in ("river", "fen", "moor")]


@pytest.fixture
def settings(tmp_path, fact_base):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{question}\t{meaning}\n" for question, meaning in PAIRS))
    return DataSettings(train=str(path), facts=str(fact_base), train_on="all")


def test_a_run_of_words_may_be_a_name_only_without_facts(settings):
    def names(settings):
        readings = Dataset.load(settings).preprocessor().readings("lakes in avon river")
        return {name for reading in readings for name in reading.constants.values()}

    rows = (f"lakes in {name}\tanswer(lake(loc_2(stateid('{name}'))))\n" for name in LONG_NAMES)
    with pathlib.Path(settings.train).open("a") as file:
        file.writelines(rows)
    assert "'avon river'" not in names(settings)
    assert "'avon river'" in names(dataclasses.replace(settings, facts=""))


def test_a_word_after_a_city_is_its_state_only_if_the_facts_say_so(settings):
    with pathlib.Path(settings.train).open("a") as file:
        file.write("size of ash av\tanswer(size(cityid('ash','av')))\n")
        file.write("size of elm nb\tanswer(size(cityid('elm','nb')))\n")
    preprocessor = Dataset.load(settings).preprocessor()

    def qualifiers(question):
        readings = preprocessor.readings(question)
        return {reading.constants.get("city_qualifier0") for reading in readings} - {None}

    assert "'co'" in qualifiers("size of cedar cole")
    assert not qualifiers("size of cedar please")


@pytest.mark.parametrize(("has_facts", "symbol"), [(True, "loc_2"), (False, "loc_1")])
def test_types_that_are_saved_with_a_run_overrule_a_likelier_meaning(settings, has_facts, symbol):
    data, decode = Dataset.load(settings), DecodeSettings(rerank=True, count_model=False)
    decode = dataclasses.replace(decode, length_penalty=0.0)
    preprocessor = data.preprocessor()
    train = list(map(preprocessor.instance, data.splits["train"]))
    executor = databases.executor(settings, data.formalism) if has_facts else None
    saved = ranker_fitting.learned(decode, preprocessor, train, None, executor).to_json()
    ranker = Ranker(decode, preprocessor, Vocabularies.of(train), RankerModels.from_json(saved))

    right = next(pair.tokens for pair in train if "lake" in pair.tokens)
    wrong = [token.replace("loc_2", "loc_1") for token in right]
    beam = [Candidate(wrong, -0.1), Candidate(right, -2.5)]
    parses = ranker.unranked([(preprocessor.readings("lakes in cole")[0], beam)])
    assert ranker.best(parses, 1).meaning == f"answer(lake({symbol}(stateid('cole'))))"
