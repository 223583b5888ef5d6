import json

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.table import read_table
from data_pipeline.table import MAX_COLUMNS, Table


def test_a_table_made_of_lists_is_hashable_and_survives_json():
    table = Table(["Moon", 1610], [["Io", 1.5], ["Rhea"]], id="moons")
    copy = Table.from_json(json.loads(json.dumps(table.to_json())))
    assert len({table, copy}) == 1
    assert copy.header == ("Moon", "1610")
    assert copy.rows == (("Io", 1.5), ("Rhea", None))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (["a", "A", "a"], ("a", "A 2", "a 3")),
        (["a", "a", "a 2"], ("a", "a 3", "a 2")),
        (["", " ", None, "Column 3"], ("column 1", "column 2", "column 4", "Column 3")),
        (['say "hi"', "select", "two\nlines "], ('say "hi"', "select", "two lines")),
    ],
)
def test_every_column_gets_a_name_of_its_own(header, columns):
    assert Table(header).columns == columns


def test_a_column_of_numbers_is_real_unless_types_are_given():
    rows = [["1,200", "3-1", None], ["", "4", ""], [2.5, "5", None]]
    assert Table(["a", "b", "c"], rows).types == ("real", "text", "text")
    assert Table(["a"], [["1"]], ["text"]).types == ("text",)
    assert Table(["a"]).types == ()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (([],), "no columns"),
        (("ab",), "lists"),
        ((["a"], [[["x"]]]), "lists"),
        ((["a"], [[1, 2]]), "2 cells"),
        ((["a"], [], ["date"]), "types"),
        ((["a"], [], ["text", "text"]), "types"),
    ],
)
def test_a_malformed_table_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Table(*fields)


def test_a_file_with_too_many_columns_is_refused_by_name(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text(",".join(["a"] * MAX_COLUMNS))
    assert len(set(read_table(path).columns)) == MAX_COLUMNS
    path.write_text(",".join(["a"] * (MAX_COLUMNS + 1)))
    with pytest.raises(InputError, match=r"wide\.csv.*65 columns, and the limit is 64"):
        read_table(path)
