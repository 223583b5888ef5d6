import dataclasses

import pytest

from data_pipeline.values import Reader, centuries

DAY = "date:%Y-%m-%d"
BIRTHS = [("born 3 May 1950", "f('1950-05-03')"), ("born 9 June 2005", "f('2005-06-09')")]


@pytest.mark.parametrize(
    ("said", "day"),
    [("8/14/62", "1962-08-14"), ("14-Aug-41", "1941-08-14"), ("8/14/19", "2019-08-14")],
)
def test_a_short_year_falls_near_the_years_of_training(said, day):
    saved = dataclasses.asdict(Reader.learn(BIRTHS))
    assert Reader(**saved).conversions(said)[DAY] == day


@pytest.mark.parametrize("written", ["1950-05-03", "19500503", "05/03/1950", "03.05.1950"])
def test_the_window_is_centred_on_dates_in_any_format(written):
    assert centuries.learn_first_year([("born then", f"f('{written}')")]) == 1901


def test_an_outlying_date_does_not_move_the_window():
    outlier = ("for ever", "f('2999-12-31')")
    assert centuries.learn_first_year([*BIRTHS, outlier]) == centuries.learn_first_year(BIRTHS)


def test_years_said_with_two_digits_outweigh_the_others():
    pairs = [*[("built 3 May 1890", "f('1890-05-03')")] * 3, ("due 5/3/30", "f('2030-05-03')")]
    assert centuries.full_year(30, centuries.learn_first_year(pairs)) == 2030


def test_short_years_also_show_the_order_of_day_and_month():
    assert Reader.learn([("born 3/4/55", "f('1955-04-03')")]).date_order == "DMY"


def test_a_reader_saved_without_a_window_reads_as_it_did():
    reader = Reader(**{"language": "en", "date_order": "MDY", "decimal_comma": False})
    assert [reader.conversions(f"1/2/{year}")[DAY][:4] for year in (68, 69)] == ["2068", "1969"]
    assert Reader.learn([("send 1950", "f(1950)")]).first_year == reader.first_year
