import logging
import random

import pytest

from data_pipeline.batches import Instance
from data_pipeline.formalisms import Terms
from semtag_jax.families.grammar import learning


@pytest.fixture(autouse=True)
def one_search(monkeypatch):
    monkeypatch.setattr(learning, "_ROUND_SIZES", (25,))


def rules(pairs):
    train = [
        Instance(words=tuple(q.split()), tokens=tuple(m.split()), meaning=Terms().parse(m))
        for q, m in pairs.items()
    ]
    grammar = learning.induce(train)
    return set(map(grammar.alphabet.show, grammar.rules))


def test_wrong_labels_leave_no_rules_and_are_named(dances, caplog):
    rng = random.Random(0)
    wrong = {q: rng.choice(list(dances.values())) for q in rng.sample(list(dances)[16:], 8)}
    with caplog.at_level(logging.WARNING, learning.logger.name):
        assert rules(dances | wrong) == rules(dances)
    assert "Left out 8 of the pairs" in caplog.text
    assert any(f"{question} → {meaning}" in caplog.text for question, meaning in wrong.items())


def test_a_word_that_one_pair_has_and_an_exception_that_two_have_are_kept(dances):
    pairs = dances | {"dip": "DIP", "hop again again": "LEAP"}
    assert "hop again again → LEAP" not in rules(pairs)
    pairs["hop again again then bow"] = "seq ( LEAP , BOW )"
    assert {"dip → DIP", "hop again again → LEAP"} <= rules(pairs)


def test_rare_numerals_share_one_rule(dances):
    waits = {f"wait {n} then hop": f"seq ( pause ( {n} ) , HOP )" for n in range(100, 400)}
    numerals = {rule for rule in rules(dances | waits) if any(map(str.isdigit, rule.split()))}
    assert len(numerals) == 3
    assert numerals > {"2 → 2", "5 → 5"}
