import pytest

from data_pipeline.text import Words
from data_pipeline.values import Reader, dates

DAY = "date:%Y-%m-%d"


@pytest.mark.parametrize(
    "said",
    ["15-Jan-84", "15JAN84", "Jan-15-84", "15 Jan '84", "January 15th, 84", "1/15/84", "84/01/15"],
)
def test_a_date_with_a_short_year_is_read_whole(whole_values, said):
    assert whole_values(f"born on {said}.", DAY) == {said: "1984-01-15"}


@pytest.mark.parametrize("text", ["Jan 15-20", "Jan 15, 16", "on 15 Jan 50 people came"])
def test_a_number_after_a_day_is_not_always_its_year(whole_values, text):
    assert whole_values(text, DAY) == {}


@pytest.mark.parametrize(
    ("language", "said", "day"),
    [
        ("fr", "7 sept. 2024", "2024-09-07"),
        ("fr", "dix-sept sept. 2024", "2024-09-17"),
        ("fr", "sept mai 2024", "2024-05-07"),
        ("pt", "3 de dez. de 2024", "2024-12-03"),
    ],
)
def test_a_month_may_be_spelled_as_a_number_is(whole_values, language, said, day):
    assert whole_values(said, DAY, Reader(language)) == {said: day}


def test_the_month_of_a_date_is_no_number():
    french = Reader("fr")
    values = french.find(Words.of("3 sept. 2024"))
    assert {forms["number"] for _, forms in values if "number" in forms} == {"3", "2024"}
    assert french.conversions("sept euros")["number"] == "7"


@pytest.mark.parametrize(
    "shape",
    [
        *("{day} {name}", "{day} of {name}, 2032", "{name}", "{name} 2031", "{name} the {day}"),
        *("{name}. {day} 1999", "2031-{number}-{day}", "2031/{number:02}", "{day}.{number}.2031"),
        "{number}/{day}/2032",
    ],
)
@pytest.mark.parametrize("order", ["DMY", "MDY"])
def test_common_shapes_are_read_as_dateparser_reads_them(shape, order, monkeypatch):
    months = {"feb": 2, "may": 5, "sept": 9, "december": 12}
    texts = [
        shape.format(day=day, name=name, number=number)
        for day in ("0", "03", "12", "29", "31")
        for name, number in months.items()
    ]
    direct = [dates.forms(text, "en", order, 1969) for text in texts]
    monkeypatch.setattr(dates, "_common_date", lambda text, order: None)
    assert direct == [dates.forms(text, "en", order, 1969) for text in texts]
