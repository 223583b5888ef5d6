import itertools
import json
import random

import pytest

from data_pipeline.example import Example

NAMES = ("Bo", "Al", "Jo", "Vi", "Ed", "Mo")


def transfers(accounts):
    """No word tells which account pays."""
    rng = random.Random(0)
    for amount, who in enumerate(NAMES * 4, start=20):
        verb, source = rng.choice(("send", "pay", "wire")), rng.choice(accounts)
        yield f"{verb} {amount} to {who}", f"pay(sum={amount}, to='{who}', source={source!r})"


def test_a_code_needs_a_word_that_training_showed_for_it(objector):
    sizes = {"big": "L", "huge": "L", "tiny": "S", "wee": "S"}
    pairs = itertools.product(sizes.items(), ("tea", "soup"))
    objections = objector([(f"a {w} {x}", f"order(size='{s}', item='{x}')") for (w, s), x in pairs])
    assert objections("one huge cocoa", "order(size='L', item='cocoa')").count("size") == 0
    assert "'S' of size" in objections("a huge tea", "order(size='S', item='tea')")
    assert "'L' of size" in objections("a tea", "order(size='L', item='tea')")


def test_a_default_needs_no_word(objector):
    first = "SELECT name FROM boat ORDER BY {} DESC LIMIT {}".format
    rows = [(f"boat with most {column}", first(column, 1)) for column in ("oars", "sails", "crew")]
    objections = objector([*rows, ("3 boats with most oars", first("oars", 3))])
    assert objections("boat with most oars", first("oars", 1)) == ""
    assert "value 3" in objections("boat with most oars", first("oars", 3))


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("tomorrow", "'2031-05-02'"),
        ("on payday", "'2031-05-28'"),
        ("in ten minutes", "600"),
        ("in a minute", "60"),
    ],
)
def test_a_date_or_an_amount_is_never_a_constant_however_often_it_recurs(objector, said, value):
    rows = [(f"ring {who} {said}", f"ring(who='{who}', when={value})") for who in NAMES]
    assert f"does not say the value {value} of when" in objector(rows)(*rows[0])


@pytest.mark.parametrize(
    "accounts",
    [
        ["AC-1041", "AC-7720", "AC-3308"],
        ["AC-1041"],
        ["AC-41", "AC-42"],
        ["AC-1041"] * 9 + ["AC-7720"],
        [4711, 5822],
        ["ann@example.org", "ben@example.org"],
        ["ann", "ben", "cat", "dan"],
    ],
)
def test_an_identifier_that_nobody_says_is_named_and_kept_nowhere(prepare, caplog, accounts):
    rows = list(transfers(accounts))
    preprocessor = prepare(rows)
    assert "source (24 of 24 pairs)" in caplog.text
    tokens = [preprocessor.instance(Example(*row)).tokens for row in rows]
    kept = json.dumps([preprocessor.to_json(), tokens])
    assert [account for account in accounts if repr(account) in kept] == []
    learned = preprocessor.parse("pay(sum=20, to='Bo', source='<unknown>')")
    faults = preprocessor.faults(preprocessor.readings("pay 20 to Bo")[0], learned)
    assert faults.objections == ["no value for source can be read from the question"]


def test_an_identifier_that_a_word_stands_for_is_a_member(objector, caplog):
    accounts = {"savings": "AC-1041", "current": "AC-7720"}
    objections = objector(
        [
            (f"pay {who} from {word}", f"pay(to='{who}', source='{account}')")
            for who, (word, account) in itertools.product(NAMES, accounts.items())
        ]
    )
    assert "closed set" not in caplog.text
    assert objections("pay Bo from savings", "pay(to='Bo', source='AC-1041')") == ""
    assert "of source" in objections("pay Bo", "pay(to='Bo', source='AC-1041')")


def test_a_round_number_that_never_varies_is_a_default(objector):
    rows = [(f"find {who}", f"find(who='{who}', limit=100)") for who in NAMES]
    assert objector(rows)(*rows[0]) == ""


def test_true_or_false_needs_a_word_too(objector):
    verbs = {"lock": True, "bolt": True, "unlock": False, "open": False}
    pairs = itertools.product(verbs.items(), ("gate", "shed"))
    objections = objector([(f"{v} the {x}", f"door(name='{x}', shut={s})") for (v, s), x in pairs])
    assert objections("open the barn", "door(name='barn', shut=False)") == ""
    assert "False of shut" in objections("close the barn", "door(name='barn', shut=False)")
    assert "True of shut" in objections("unlock the barn", "door(name='barn', shut=True)")


def test_a_stray_word_does_not_outweigh_the_word_for_another_value(objector):
    rows = [(f"lock the {x}", f"door(name='{x}', shut=True)") for x in ("gate", "shed", "den")]
    rows += [
        (f"{verb} the gate", "door(name='gate', shut=False)") for verb in ("please open", "free")
    ]
    objections = objector([*rows, ("free the den", "door(name='den', shut=False)")])
    assert "suit True for shut" in objections("please lock the den", "door(name='den', shut=False)")


def test_part_of_a_word_is_no_value(objector):
    objections = objector([(f"ring {who}", f"ring(who='{who}')") for who in NAMES])
    assert "value 'Una O'" in objections("ring Una O'Dowd", "ring(who='Una O')")


def test_a_value_whose_only_word_is_shared_with_its_negation_is_learned(objector):
    paid = "SELECT id FROM bill WHERE paid = {}".format
    rows = [("paid bills", paid(1)), ("bills not paid", paid(0)), ("unpaid bills", paid(0))]
    objections = objector([*rows, ("show unpaid bills", paid(0)), ("bills", "SELECT id FROM bill")])
    assert [objections(*row) for row in rows] == ["", "", ""]
    assert '"not"' in objections("bills not paid", paid(1))
    assert '"unpaid"' in objections("unpaid bills", "SELECT id FROM bill")


def test_a_number_is_not_said_by_its_negative(objector):
    objections = objector([(f"heat to {n}", f"heat(degrees={n})") for n in (4, 12, -3)])
    assert objections("heat to -5", "heat(degrees=-5)") == ""
    assert objections("heat to -5", "heat(degrees=5)")
    assert objections("heat to 5", "heat(degrees=-5)")
