import pytest

from data_pipeline import InputError
from semtag_jax.families import FAMILIES, choice
from tests.settings import frozen


@pytest.mark.parametrize(
    ("family", "key", "value"),
    [
        ("spans", "parser.heads", "4"),
        ("spans", "parser.input_feeding", "false"),
        ("spans", "augment.grafted_pairs", "10"),
        ("seq2seq", "augment.grafted_pairs", "10"),
        ("seq2seq", "augment.value_pairs", "10"),
        ("seq2seq", "parser.heads", "4"),
        ("attach", "parser.encoder_layers", "2"),
        ("coarse2fine", "parser.dropout_masks", "position"),
        ("clauses", "parser.size", "64"),
        ("clauses", "parser.dropout", "0.1"),
    ],
)
def test_a_key_that_would_be_ignored_is_refused_unless_a_resumed_run_has_it(family, key, value):
    settings = frozen("custom", {key: value})
    with pytest.raises(InputError, match=f"{key} does not apply to the {family} family"):
        choice.check_keys(family, settings)
    choice.check_keys(family, settings, settings.flat())


def test_a_transformer_takes_heads_and_every_family_takes_a_schedule():
    choice.check_keys("seq2seq", frozen("custom:transformer", {"parser.heads": "4"}))
    for family in FAMILIES:
        choice.check_keys(family, frozen("custom:smoke"))
        choice.check_keys(family, frozen("custom:paper"))
