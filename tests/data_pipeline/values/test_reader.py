import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies

from data_pipeline.text import Words, tokenize
from data_pipeline.values import FORMS, Reader, conversions

DAY = "date:%Y-%m-%d"


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("number", {"$-23": "-23", "negative twenty-three": "-23", "1,250.50 USD": "1250.50"}),
        ("number", {"half a million": "500000", "two and a half thousand": "2500", "3rd": "3"}),
        ("number", {"$1.2bn": "1200000000", "02134": "02134", "2,5": "2.5", "9" * 40: "9" * 40}),
        ("number", {"a hundred and one": "101", "nineteen eighty four": "1984", "7%": "7"}),
        ("number:short", {"2.50": "2.5", "100": "100"}),
        ("number:.00", {"€5": "5.00", "1.125": "1.125"}),
        ("number:cents", {"$19.99": "1999"}),
        ("number:fraction", {"15%": "0.15", "five percent": "0.05"}),
        (DAY, {"15 Jan 2032": "2032-01-15", "June 14th, 2030": "2030-06-14"}),
        (DAY, {"ninth of May 2031": "2031-05-09", "Sept. 3, 2031": "2031-09-03"}),
        (DAY, {"25/04/2031": "2031-04-25", "3.4.2031": "2031-04-03", "2031/4/3": "2031-04-03"}),
        (DAY, {"May twenty-first 2031": "2031-05-21", "4/25/31": "2031-04-25"}),
        ("date:%Y-%m", {"March 2024": "2024-03", "03/2024": "2024-03", "2024-03": "2024-03"}),
        ("date:%m-%d", {"29 February": "02-29"}),
        ("date:%-m", {"Oct": "10"}),
        ("date:%Y-%m-%d %H:%M", {"3 May 2031 at 5 p.m.": "2031-05-03 17:00"}),
        ("date:%Y-%m-%d %H:%M", {"2031-05-03T17:30:00": "2031-05-03 17:30"}),
        ("time 09:30", {"5 pm": "17:00", "seven thirty": "07:30", "12:15": "12:15"}),
        ("time 9:30 AM", {"17:05": "5:05 PM", "midnight": "12:00 AM"}),
    ],
)
def test_a_value_is_written_in_the_form_asked_for(form, said):
    assert {text: conversions(text).get(form) for text in said} == said


@pytest.mark.parametrize(
    "text",
    ["", "boats", "tomorrow", "30 February 2031", "2031-13-05", "5 100", "1.2.3", "May 45", "35mm"],
)
def test_other_text_is_no_value(text):
    assert conversions(text) == {}


def test_a_form_never_drops_or_invents_a_part_of_a_date():
    assert DAY not in conversions("9 May") | conversions("May 2031")
    assert "date:%Y-%m" not in conversions("9 May 2031")


@pytest.mark.parametrize(
    ("said", "written", "day"),
    [
        ("25/12/2030", "2030-12-25", "2031-04-03"),
        ("01/02/2030", "2030-02-01", "2031-04-03"),
        ("01/02/2030", "2030-01-02", "2031-03-04"),
    ],
)
def test_an_ambiguous_date_follows_the_pairs(said, written, day):
    reader = Reader.learn([(f"sales on {said}", f"sales('{written}')")])
    assert reader.conversions("03/04/2031")[DAY] == day
    assert not reader.is_ambiguous("03/04/2031")
    assert Reader().is_ambiguous("03/04/2031")
    assert not any(map(Reader().is_ambiguous, ["03/03/2031", "13/04/2031", "2031-03-04"]))


def test_the_pairs_show_the_language_and_the_decimal_mark():
    rows = [("seit 3. März 2031", "f('2031-03-03')"), ("über 1.200", "f(1200)")]
    reader = Reader.learn(rows)
    assert (reader.language, reader.decimal_comma) == ("de", True)
    assert reader.conversions("9. Oktober 2030")[DAY] == "2030-10-09"
    assert [reader.conversions(t)["number"] for t in ("zwei Millionen", "2,125")] == [
        "2000000",
        "2.125",
    ]


def test_an_english_word_that_is_a_foreign_month_does_not_change_the_language():
    assert Reader.learn([("set an alarm for 9:05 am", "alarm('09:05')")]).language == "en"


def test_a_dash_between_two_numbers_is_no_sign():
    text = "from $5-$9 or 9 minus 4"
    found = Reader().find(Words(tokenize(text), text))
    assert {forms["number"] for _, forms in found} == {"5", "9", "4"}


@settings(deadline=None, max_examples=150)
@given(strategies.lists(strategies.sampled_from([*"0139/-.,:$ t٣²", " may ", "two ", "2031"])))
def test_any_text_is_read_without_an_error(parts):
    assert set(conversions("".join(parts))) <= set(FORMS)


@settings(deadline=None)
@given(strategies.text("ae\u0301\u0323é한\u1112\u1161 .'\t北"))
def test_each_word_knows_the_characters_that_it_was_cut_from(text):
    words = Words(tokenize(text), text)
    assert [tokenize(words.said((i, i + 1))) for i in range(len(words))] == [
        tokenize(word) for word in words
    ]


def test_the_libraries_load_only_when_a_value_is_read():
    code = "import sys, data_pipeline.entities; assert not {'dateparser'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_letters_before_digits_make_a_value_only_as_a_currency_or_a_month():
    words = Words.of("ci0 to b12 for usd5 on may3")
    assert [words.said(span) for span, _ in Reader().find(words)] == ["usd5", "may3"]
