import pathlib
import subprocess
import sys

import pytest

from benchmarks import keys_table
from data_pipeline.errors import InputError
from semtag_jax import config
from semtag_jax.config.automatic import is_left_to_the_family
from semtag_jax.config.presets import KINDS
from semtag_jax.config.settings import TYPES
from semtag_jax.config.validation import validate
from semtag_jax.runs.resuming import with_saved_choices
from tests.settings import completed, frozen

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.py")), ids=lambda path: path.stem)
def test_every_shipped_config_takes_every_preset_that_suits_it(path):
    presets = [name for names in KINDS.values() for name in names]
    if path.stem.startswith("wikisql"):
        presets = ["lstm", "st", "base", "as", *KINDS["schedule"]]
    for preset in presets:
        loaded = completed(f"{path}:{preset}", {"data.path": "pairs.tsv" * (path.stem == "custom")})
        validate(loaded)
        assert (loaded.name, preset in loaded.presets) == (path.stem, True)


def test_own_data_gets_the_best_preset_unless_another_method_is_named():
    assert config.load("custom").presets == ("lstm", "best", "short")
    assert config.load("custom:transformer").decode.rerank
    assert not config.load("custom:st").decode.rerank


def test_only_best_leaves_the_family_open():
    specs = ["custom", "custom:scratch,smoke", "sgd", "custom:st", "custom:transformer", "demo"]
    assert [spec for spec in specs if is_left_to_the_family(frozen(spec))] == specs[:3]


def test_own_data_leaves_copying_to_the_checks_unless_a_flag_or_a_run_has_chosen():
    assert completed("custom").parser.copying is None
    assert completed("custom", {"parser.copying": "true"}).parser.copying
    saved = completed("custom", {"parser.copying": "false"}).flat()
    assert with_saved_choices(frozen("custom"), saved).parser.copying is False


def test_only_a_schedule_sets_the_keys_that_are_left_to_the_family():
    loaded = config.load("custom:minilm,smoke")
    assert (loaded.augment.substitution_pairs, loaded.decode.rerank) == (None, None)
    assert (loaded.decode.beam_size, loaded.finetune.steps) == (2, 10)
    assert config.load("demo:attach").parser.dropout is None
    settings = completed("custom:smoke")
    assert (settings.augment.substitution_pairs, settings.decode.rerank) == (50, True)


def test_presets_apply_in_a_fixed_order_and_flags_last():
    loaded = config.load("atis_lambda:paper,base,transformer", {"parser.steps": "7"})
    assert loaded.presets == ("transformer", "base", "paper")
    assert (loaded.parser.size, loaded.parser.batch_size, loaded.parser.steps) == (200, 60, 7)
    assert not loaded.parser.use_tags


@pytest.mark.parametrize("corpus", ["geo_lambda", "atis_lambda", "geo_sql", "atis_sql"])
@pytest.mark.parametrize(
    ("network", "size", "dropout"), [("lstm", 256, 0.5), ("transformer", 200, 0.2)]
)
def test_the_paper_preset_undoes_the_tuning_for_a_corpus(corpus, network, size, dropout):
    parser = config.load(f"{corpus}:{network},paper").parser
    assert (parser.size, parser.dropout, parser.batch_size) == (size, dropout, 60)
    assert (parser.steps, parser.learning_rate, parser.weight_decay) == (20_000, 1e-3, 0)


def test_a_config_chooses_defaults_and_refuses_presets():
    per_preset = {"lstm,as": {"seed": 5}, "transformer,as": {"seed": 6}}
    assert config.build(per_preset=per_preset, defaults=["as"]).seed == 5
    with pytest.raises(InputError, match="no preset 'geca'"):
        config.build("geca", unsupported=["geca"])


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("parser.learning_rate", "1", 1.0),
        ("data.stem", "False", False),
        ("data.test", "a.tsv,b c.tsv", ("a.tsv", "b c.tsv")),
        ("data.symbol_groups", "[('A', 'B')]", (("A", "B"),)),
        ("tagger.soft_steps", "0", 0),
    ],
)
def test_a_flag_is_read_as_its_keys_type(key, text, value):
    assert config.load("demo", {key: text})[key] == value


@pytest.mark.parametrize(
    ("spec", "overrides", "message"),
    [
        ("demo", {"parser.stepz": "1"}, "Did you mean parser.steps"),
        ("demo", {"parser.steps": "1.5"}, "parser.steps takes a whole number"),
        ("demo", {"parser.steps": "0"}, "parser.steps must be above 0"),
        ("demo", {"tagger.threshold": "nan"}, "tagger.threshold must be"),
        ("demo", {"data.split": "random"}, "one of query, question, length"),
        ("demo", {"data.symbol_groups": "A,B"}, "data.symbol_groups must be groups"),
        ("demo", {"data.folds": "1"}, "0 for none, or at least 2"),
        ("demo", {"data.folds": "4", "data.fold": "4"}, "must be below data.folds"),
        ("demo", {"data.path": "pairs.tsv"}, "use --config=custom"),
        ("demo:transformer", {"parser.size": "64"}, "multiple of parser.heads"),
        ("demo:base,st", {}, "both set the method"),
        ("configs/atlantis.py", {}, "no config file configs/atlantis.py"),
        ("custom", {}, "--config.data.path"),
        ("demo", {"data.corpus": "atlantis"}, "no corpus 'atlantis', only atis_lambda"),
        ("custom", {"data.path": "a", "data.formalism": "lisp"}, "no formalism 'lisp'"),
    ],
)
def test_a_mistake_is_named(spec, overrides, message):
    with pytest.raises(InputError, match=message):
        validate(frozen(spec, overrides))


def test_open_keys_follow_the_data_and_the_flags_or_else_the_earlier_run():
    open_config = "custom", {"tagger.steps": "50"}
    small, large = (completed(*open_config, pairs) for pairs in (100, 50_000))
    assert small.parser.steps < large.parser.steps
    assert small.parser.size < large.parser.size
    assert small.tagger.soft_steps == 25
    saved = large.with_values({"tagger.soft_steps": 9, "tagger.steps": 30}).flat()
    resumed = with_saved_choices(frozen(*open_config), saved)
    assert (resumed.tagger.soft_steps, resumed.tagger.steps) == (9, 50)


def test_a_config_loads_without_jax():
    program = "import sys; from semtag_jax import config; config.load('geo_sql:best')\n"
    subprocess.run([sys.executable, "-c", program + "assert 'jax' not in sys.modules"], check=True)


def test_a_key_keeps_its_type_while_it_is_open():
    with pytest.raises(TypeError):
        config.load("custom").parser.steps = "many"


def test_every_key_has_a_description():
    assert [key for key in TYPES if not keys_table.description(key)] == []


def test_the_manual_has_the_current_table_of_keys():
    page = keys_table.PAGE.read_text(encoding="utf-8")
    assert f"<!-- keys -->\n{keys_table.table()}\n" in page, "Run benchmarks/keys_table.py."
