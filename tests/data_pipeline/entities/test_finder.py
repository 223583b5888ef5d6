"""Numbers and dates reach a meaning in the form that the training pairs give them."""

import pytest

DAYS = {
    "3 March 2031": "2031-03-03",
    "9 May 2030": "2030-05-09",
    "21 July 2029": "2029-07-21",
    "2031-04-09": "2031-04-09",
    "2030-11-02": "2030-11-02",
}
MONTHS = {"July 2024": "2024-07", "June 2023": "2023-06", "April 2022": "2022-04"}
BY_MONTH = "SELECT SUM(total) FROM sale WHERE strftime('%Y-%m', day) = '{}'"
SALES = [
    *((f"orders placed on {s}", f"SELECT id FROM sale WHERE day = '{d}'") for s, d in DAYS.items()),
    *((f"orders after {s}", f"SELECT id FROM sale WHERE day > '{d}'") for s, d in DAYS.items()),
    *((f"revenue in {said}", BY_MONTH.format(month)) for said, month in MONTHS.items()),
    ("revenue by month", "SELECT SUM(total) FROM sale GROUP BY strftime('%Y-%m', day)"),
]
ACCOUNTS = [
    (f"accounts with a balance under {n}", f"SELECT id FROM account WHERE balance < {n}")
    for n in (12, 40, 2.5, 0.75, -4, 250000)
]


def constants(preprocessor, question):
    return list(dict.fromkeys(preprocessor.readings(question)[0].constants.values()))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("orders placed on 2032-01-15", "'2032-01-15'"),
        ("orders placed on 14 June 2030", "'2030-06-14'"),
        ("orders placed on 9 May 2031", "'2031-05-09'"),
        ("orders after 2025-01-15", "'2025-01-15'"),
        ("orders after March 3rd, 2033?", "'2033-03-03'"),
        ("revenue in March 2024", "'2024-03'"),
    ],
)
def test_a_new_date_is_read(prepare, question, value):
    assert constants(prepare(SALES), question) == [value]


def test_a_format_string_is_never_linked(prepare):
    preprocessor = prepare(SALES)
    for question in ("revenue by month", "revenue in July 2024", "revenue in Y-m"):
        assert not any("'%Y-%m'" in r.constants.values() for r in preprocessor.readings(question))


@pytest.mark.parametrize(
    ("said", "value"),
    [
        *((said, "-23") for said in ("-23", "-$23", "−23", "minus 23")),
        ("minus 12", "-12"),
        (".5", "0.5"),
        ("2.5 million", "2500000"),
        ("three million", "3000000"),
        ("100K", "100000"),
    ],
)
def test_a_number_keeps_its_sign_and_scale(prepare, said, value):
    assert constants(prepare(ACCOUNTS), f"accounts with a balance under {said}") == [value]


def test_no_reading_cuts_a_number_in_two(prepare):
    readings = prepare(ACCOUNTS).readings("accounts with a balance under three million")
    assert {value for each in readings for value in each.constants.values()} == {"3000000"}


def test_each_role_has_its_own_form(prepare):
    rows = [(f"gifts under ${n}", f"gifts(cents({n}00))") for n in (5, 12, 30, 8)]
    rows += [(f"the top {n} gifts", f"gifts(top({n}))") for n in (3, 7, 10, 4)]
    rows += [(f"gifts sent on {n} May 2030", f"gifts(day('{n}.05.2030'))") for n in (13, 14)]
    preprocessor = prepare(rows)
    assert constants(preprocessor, "gifts under $19.50") == ["1950"]
    assert constants(preprocessor, "the top 19 gifts") == ["19"]
    assert constants(preprocessor, "gifts sent on June 2, 2031") == ["'02.06.2031'"]


@pytest.mark.parametrize(
    ("shown", "value"), [("25/12/2030", "'2031-04-03'"), ("12/25/2030", "'2031-03-04'")]
)
def test_an_ambiguous_date_follows_the_pairs(prepare, shown, value):
    row = f"orders after {shown}", "SELECT id FROM sale WHERE day > '2030-12-25'"
    assert constants(prepare([*SALES, row]), "orders after 03/04/2031") == [value]


ALARMS = [
    (f"wake me at {said}", f"alarm('{time}')")
    for said, time in {
        "7 am": "07:00",
        "6": "06:00",
        "8 pm": "20:00",
        "9:15": "09:15",
        "five thirty": "05:30",
        "noon": "12:00",
    }.items()
]


def all_constants(preprocessor, question):
    readings = preprocessor.readings(question)
    return {value for reading in readings for value in reading.constants.values()}


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("two dozen", "24"),
        ("12 dozen", "144"),
        ("half a dozen", "6"),
        ("a million and a half", "1500000"),
        ("12 000 dollars", "12000"),
        ("5k", "5000"),
        ("21.5", "21.5"),
    ],
)
def test_no_reading_links_a_part_of_an_amount(prepare, said, value):
    assert all_constants(prepare(ACCOUNTS), f"accounts with a balance under {said}") == {value}


@pytest.mark.parametrize(
    ("said", "times"),
    [
        ("half past six", {"06:30", "18:30"}),
        ("quarter to 8 pm", {"19:45"}),
        ("7 30 pm", {"19:30"}),
        ("12 midnight", {"00:00"}),
        ("7 tonight", {"19:00"}),
        ("19:30:00", {"19:30"}),
    ],
)
def test_no_reading_links_a_part_of_a_time(prepare, said, times):
    linked = all_constants(prepare(ALARMS), f"wake me at {said}")
    assert linked
    assert linked <= {f"'{time}'" for time in times}


def test_a_number_before_tonight_may_be_a_count_or_an_hour(prepare):
    tables = [(f"a table for {n}", f"table({n})") for n in (2, 3, 4, 5, 8, 10)]
    alarms = [(said.replace("wake me at", "an alarm for"), meaning) for said, meaning in ALARMS]
    preprocessor = prepare(tables + alarms)
    assert constants(preprocessor, "a table for 7 tonight") == ["7"]
    assert all_constants(preprocessor, "an alarm for 7 tonight") == {"7", "'19:00'"}


def test_a_short_year_is_linked_in_the_century_of_training(prepare):
    births = [(f"born on 3 May {y}", f"born('{y}-05-03')") for y in (1950, 1971, 1988, 2005)]
    assert constants(prepare(births), "born on 8/14/62") == ["'1962-08-14'"]
    assert constants(prepare(births), "born on 15-Jan-84") == ["'1984-01-15'"]


def test_two_known_names_are_not_taken_for_one_new_one(prepare):
    names = ("Tom Beck", "Li Wei", "Ana Ruiz", "Ida Holm", "Raj Sen", "Eve Lund")
    preprocessor = prepare([(f"films by {n}", f"film(by(personid('{n}')))") for n in names])
    assert constants(preprocessor, "films by Tom Beck and Li Wei") == ["'Tom Beck'", "'Li Wei'"]
    assert constants(preprocessor, "films by Tom Vane") == ["'Tom Vane'"]
