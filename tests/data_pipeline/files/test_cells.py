import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from data_pipeline.files import cells
from data_pipeline.files.pairs_file import read_file
from data_pipeline.files.table import read_table

# One that holds both a line break and a tab after text cannot be told from two stray quotes.
TEXTS = (
    st.text("ab é\"'\\,;|\t\n()", max_size=6)
    .map(str.strip)
    .filter(lambda text: not ("\n" in text and re.search(r"\S *\t", text)))
)
CELLS = TEXTS | st.integers(-99, 99) | st.floats()
STYLES = st.fixed_dictionaries(
    {
        "dialect": st.sampled_from(csv.list_dialects()),
        "delimiter": st.sampled_from(list(cells.DELIMITERS)),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    }
)


def rows_of(cell, width):
    return st.lists(st.lists(cell, min_size=width, max_size=width), min_size=1, max_size=5)


def written(rows, style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue()


def saved(folders, rows, style):
    path = folders.getbasetemp() / "written.csv"
    path.write_bytes(written(rows, style).encode())
    return path


@given(st.integers(2, 4).flatmap(lambda width: rows_of(CELLS, width)), STYLES)
def test_any_cells_that_csv_writes_are_read_back(body, style):
    rows = [list("wxyz")[: len(body[0])], *body]
    _, found = cells.read("a.csv", written(rows, style).replace("\r\n", "\n"))
    expected = [list(map(str, row)) for row in rows if any(map(str, row))]
    assert [row.value for row in found] == expected


@given(rows=rows_of(TEXTS.filter(bool), 2), style=STYLES)
def test_any_pairs_that_csv_writes_are_read_back(tmp_path_factory, rows, style):
    file = read_file(saved(tmp_path_factory, [["question", "sql"], *rows], style))
    assert [[example.utterance, example.meaning] for example in file.examples] == rows


@given(rows=rows_of(TEXTS, 3), style=STYLES)
def test_any_table_that_csv_writes_is_read_back(tmp_path_factory, rows, style):
    table = read_table(saved(tmp_path_factory, [list("xyz"), *rows], style))
    assert table.header == ("x", "y", "z")
    assert [[cell or "" for cell in row] for row in table.rows] == list(filter(any, rows))


@given(rows_of(st.text("ab '\\()5", min_size=1), 2), st.sampled_from(list(cells.DELIMITERS)))
def test_cells_that_csv_writes_without_quotes_are_read_back(body, delimiter):
    rows = [["x", "y"], *([f"a{cell}" for cell in row] for row in body)]
    style = {"dialect": "unix", "delimiter": delimiter, "quoting": csv.QUOTE_NONE}
    assert [row.value for row in cells.read("a.csv", written(rows, style))[1]] == rows
