import csv
import io

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.pairs_file import read_file

PAIRS = [
    ("cafés near the mill", "near(cafe, mill)"),
    ('"blue hour", who wrote it', 'SELECT a, b FROM t WHERE x = "blue hour"; -- ok'),
    ("count the boats", "SELECT count(*)\nFROM boats"),
]
TWO = [("red boats", "and(red, boat)"), ("old mills", "and(old, mill)")]


@pytest.mark.parametrize("delimiter", "\t,;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("header", [[], [(" Question ", "Logical Form")]])
def test_what_a_spreadsheet_writes_is_read_back(pairs, delimiter, quoting, header):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(header + PAIRS)
    assert pairs(text.getvalue()) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "\n\t\nred boats\tand(red, boat)\t\n \n old\xa0mills \tand(old, mill)",
        "red boats;and(red, boat)\nold mills;and(old, mill)\n",
        "sep=;\nred boats;and(red, boat)\nold mills;and(old, mill)\n",
        'red boats, "and(red, boat)"\nold mills, "and(old, mill)"\n',
        "My pairs;\n;\nTEXT;TARGET\nred boats;and(red, boat)\nold mills;and(old, mill)\n",
        "query;program\nred boats;and(red, boat)\nold mills;and(old, mill)\n",
        ";sql;source;question\n0;and(red, boat);web;red boats\n1;and(old, mill);;old mills\n",
    ],
)
def test_untidy_tables_give_the_same_pairs(pairs, text):
    assert pairs(text) == TWO


def test_quotes_typed_in_a_tsv_are_text(pairs):
    rows = [('"ajar door', 'f("a")'), ('"a" or "b"', 'size 5"'), ("its name", '"Ada"')]
    assert pairs("".join(f"{utterance}\t{meaning}\n" for utterance, meaning in rows)) == rows


def test_a_title_is_reported(pairs, caplog):
    pairs("My pairs\ntext,target\nred boats,f(x)\n")
    assert "line 1 is above the header" in caplog.text


@pytest.mark.parametrize("columns", [("FRAGE", "ziel"), ("3", "2")])
def test_columns_are_chosen_by_name_or_number(pairs, columns):
    header = "" if columns[0].isdigit() else "nr;Ziel;Frage\n"
    text = header + "1;and(red, boat);red boats\n2;and(old, mill);old mills\n"
    assert pairs(text, columns=columns) == TWO


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Category,text,target\neasy,red boats,f(x)", ()),
        ("text,target,level\nred boats,f(x),easy", ("text", "target", "level")),
        ("red boats\tf(x)\teasy", ()),
    ],
)
def test_the_category_is_read(write, text, columns):
    assert read_file(write(text), columns=columns).examples[0].category == "easy"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,query,sql\na,b,c", "line 1: cannot choose between .*'query' and 'sql'"),
        ("Frage,Ziel\nred boats,f(x)", "line 1: cannot find .* among 'Frage', 'Ziel'"),
        ("question,answer\nhello,greet", "line 1: cannot find .* among 'question', 'answer'"),
        ("red boats,f(a),g(b)\nold mills,f(c),g(d)", "line 1: there are 3 columns"),
        ("1\tred boats\tf(a)\n2\told mills\tf(b)", "line 1: there are 3 columns"),
        ("f(a)\tred boats\nf(b)\told mills", "the first column looks like the meanings"),
        ("red boats and(red, boat)\nold mills and(old, mill)", "line 1: cannot find two columns"),
        ('text,sql\n"two\nlines",f\nred,f(a,b)', "line 4: there are 3 cells, not 2"),
        ('text\tsql\n"two\nlines"\tf\nred f', "line 4: the row ends before column 2"),
        ('text,sql\n"open,f\nred,g', "line 2: a quoted cell is not closed"),
        ("text,sql\na,f\ntext,sql", "line 3: the header appears again"),
        ("text,sql\na, ", "line 2: the meaning is empty"),
    ],
)
def test_an_ambiguous_or_malformed_table_is_explained(pairs, text, message):
    with pytest.raises(InputError, match=message):
        pairs(text)


def test_skipping_an_open_quote_loses_one_row_only(write):
    file = read_file(write('text,sql\n"open,f\nred,g\nold,"h"\n'), skip_bad_rows=True)
    assert [example.meaning for example in file.examples] == ["g", "h"]
    assert len(file.skipped) == 1


def test_a_tsv_from_r_loses_its_quotes_in_every_row(pairs):
    text = '"question"\t"sql"\t"weight"\n"Ada"\t"f"\t21.5\n"Cy"\t"g"\tNA\n"Bo"\t"h(\\"a\\")"\t-3\n'
    assert pairs(text) == [("Ada", "f"), ("Cy", "g"), ("Bo", 'h("a")')]


@pytest.mark.parametrize("meaning", ["SELECT c FROM t", "select c from t", "[IN:GET x ]", "GET X"])
def test_meanings_that_come_first_are_not_read_as_utterances(pairs, meaning):
    with pytest.raises(InputError, match=r"looks like the meanings.*data\.columns"):
        pairs(f"{meaning}\twhat is x")
    assert pairs(f"{meaning}\twhat is x", columns=("2", "1")) == [("what is x", meaning)]


@pytest.mark.parametrize("header", ["commands\tactions", "Commands\tActions", "COMMANDS\tACTIONS"])
def test_an_unknown_header_over_plain_words_is_not_read_as_a_pair(pairs, header):
    body, expected = "walk\tWALK\nhop twice\tHOP HOP", [("walk", "WALK"), ("hop twice", "HOP HOP")]
    with pytest.raises(InputError, match=r"line 1: cannot find .*data\.columns"):
        pairs(f"{header}\n{body}")
    assert pairs(f"{header}\n{body}", columns=("commands", "actions")) == pairs(body) == expected
