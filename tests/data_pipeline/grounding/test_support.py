import json

import pytest

from data_pipeline.batches import Preprocessor

SALES = "SELECT id FROM sale WHERE {}".format
ROWS = [
    *((f"sales in {port}", SALES(f"port = '{port}'")) for port in ("Oban", "Kesh", "Brin")),
    *((f"sales after {n} May 2030", SALES(f"day > '2030-05-{n}'")) for n in (13, 14, 15)),
    *((f"sales over {n}", SALES(f"total > {n}")) for n in (40, 300)),
    *((f"{verb} a big sale in EUR", SALES("total > 9000")) for verb in ("find", "name", "show")),
    ("which one is a sale in Oban", SALES("port = 'Oban'")),
]


@pytest.fixture(scope="module")
def doubts(prepare):
    saved = json.loads(json.dumps(prepare(ROWS).to_json()))
    preprocessor = Preprocessor.from_json(saved)
    return lambda question, condition: (
        preprocessor.faults(
            preprocessor.readings(question)[0], preprocessor.parse(SALES(condition))
        ).doubts
    )


@pytest.mark.parametrize(
    ("question", "condition"),
    [
        ("Sales in Port Askaig's harbour, please", "port = 'Port Askaig'"),
        ("sales after the 2nd of June 2031", "day > '2031-06-02'"),
        ("sales over $2.5 million", "total > 2500000"),
        ("which one is big in EUR? I wonder", "total > 9000"),
    ],
)
def test_a_meaning_that_fits_its_question_raises_no_doubt(doubts, question, condition):
    assert doubts(question, condition) == []


@pytest.mark.parametrize("said", ["Port Askaig", "kesh", "9 June 2031", "twenty", "5:30", "X15"])
def test_a_value_that_the_meaning_drops_is_named(doubts, said):
    assert doubts(f"sales over 40 in {said}", "total > 40") == [
        f'the meaning does not use "{said}"'
    ]


@pytest.mark.parametrize(
    ("question", "condition", "value"),
    [
        ("sales after 13 May 2031", "day > '2030-05-13'", "'2030-05-13'"),
        ("recent sales", "port = 'Oban'", "'Oban'"),
        ("sales over 400", "total > 40", "40"),
    ],
)
def test_a_value_that_the_question_lacks_is_named(doubts, question, condition, value):
    assert f"the question does not say the value {value}" in doubts(question, condition)


def test_part_of_an_amount_does_not_pass_for_it(doubts):
    assert doubts("sales over 3 million", "total > 3") == ['the meaning does not use "3 million"']


def test_a_number_without_its_scale_is_doubted(doubts):
    assert "the question does not say the value 5" in doubts("sales over $5k", "total > 5")
    assert doubts("sales over $5k", "total > 5000") == []


def test_quoted_text_that_is_dropped_is_named(doubts):
    assert doubts('sales over 40 "on hold"', "total > 40") == [
        'the meaning does not use ""on hold""'
    ]


def test_a_date_that_can_be_read_in_two_ways_is_flagged(doubts):
    (doubt,) = doubts("sales after 03/04/2031", "day > '2031-03-04'")
    assert doubt.startswith('"03/04/2031" may have its day or its month first')
    assert doubts("sales after 23/04/2031", "day > '2031-04-23'") == []
