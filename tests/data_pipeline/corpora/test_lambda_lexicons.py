from data_pipeline.corpora import lambda_lexicons
from data_pipeline.entities import Entry
from data_pipeline.text import tokenize


def link(linker, text):
    reading = linker.readings(tokenize(text))[0]
    return " ".join(reading.words), list(reading.constants.values())


def test_atis_questions_get_the_markers_of_the_preprocessed_corpus(corpora):
    linker = lambda_lexicons.atis_linker()
    assert link(linker, "Show me flights from Boston to Denver on Monday") == (
        "Show me flights from ci0 to ci1 on da0",
        ["boston:ci", "denver:ci", "monday:da"],
    )
    assert link(linker, "May I fly first class on American Airlines before 7:05 a.m.?") == (
        "May I fly first class on al0 before ti0 ?",
        ["aa:al", "705:ti"],
    )


def test_geoquery_questions_get_the_markers_of_the_preprocessed_corpus(corpora):
    linker = lambda_lexicons.geo_linker()
    assert link(linker, "Is Austin, Texas on the Colorado River or in Utah?") == (
        "Is c0 on the r0 or in s0 ?",
        ["austin_tx:c", "colorado_river:r", "utah:s"],
    )


def test_atis_sql_values_are_written_as_its_database_holds_them(corpora):
    entries = lambda_lexicons.atis_sql_entries()
    assert Entry("august", "8", "month_number") in entries
    assert Entry("st. louis", "ST. LOUIS", "city_name") in entries
