import pytest

from data_pipeline.errors import InputError
from data_pipeline.files import sheets

MOONS = (["Moon", "Mass"], [["Io, é", "8.9"], ["Rhea", None]])


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "moons.csv").write_bytes(text.encode(encoding))
        return sheets.read(tmp_path / "moons.csv")

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'Moon,Mass\n"Io, é",8.9\nRhea,\n',
        'Moon, Mass\r\n\r\n"Io, é", 8.9\r\nRhea',
        "Moon\tMass\nIo, é\t8.9\nRhea\tN/A\n",
        "sep=;\nMoon;Mass\nIo, é;8,9\nRhea;\n",
        "Moons, by mass\n\nMoon|Mass\nIo, é|8.9\nMoon|Mass\nRhea|\n",
        'Moons,,,\n,,,\n,Moon,Mass,\n,"Io, é",8.9,\n,Rhea,,\n',
    ],
)
def test_the_way_a_table_is_saved_changes_nothing(read, text, encoding):
    assert read(text, encoding) == MOONS


def test_one_column_or_no_rows_make_a_table(read):
    assert read("Moon\nIo\nRhea, the grey\n") == (["Moon"], [["Io"], ["Rhea, the grey"]])
    assert read("Moon,Mass\n") == (["Moon", "Mass"], [])


def test_a_column_may_have_no_name(read):
    assert read(",Moon\n0,Io\n") == (["", "Moon"], [["0", "Io"]])


def test_a_number_that_reads_both_ways_follows_the_other_columns(read, caplog):
    assert read("a;b\n1.234;2,5\n")[1] == [["1,234", "2.5"]]
    assert read("a;b\n1.234;2.5\n")[1] == [["1.234", "2.5"]]
    assert not caplog.text
    assert read("a;b\n1.234;2\n")[1] == [["1.234", "2"]]
    assert "in the column 'a'" in caplog.text


def test_what_would_spoil_a_sum_is_pointed_out(read, caplog):
    assert read("a,b\nx,1\ny,#DIV/0!\n")[1][1] == ["y", None]
    assert not caplog.text
    read("a,b\nx,1\ny,about 2\nTotal,3\n")
    assert "'about 2' is not a number" in caplog.text
    assert "looks like a total" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ('[{"Moon": "Io"}]', "is JSON"),
        ("a,b\n1,2\n1,2,3\n", "line 3: there are 3 cells"),
        ('a,b\n1,2\n"1,2\n', "line 3: a quoted cell"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, cause):
    with pytest.raises(InputError, match=rf"moons\.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize("bare", ["21.5", "-3", "1e-04", "NA", "TRUE", "2031-04-09"])
def test_a_tsv_from_r_loses_its_quotes_in_every_row(read, bare):
    _, rows = read(f'"Player"\t"School"\t"No"\n"Ada"\t"Duke"\t{bare}\n"Cy"\t"Duke"\t3\n')
    assert rows == [["Ada", "Duke", None if bare == "NA" else bare], ["Cy", "Duke", "3"]]


@pytest.mark.parametrize("start", ["Boats,,Size\nName,Port,Tons\n", "Name,Port,Tons\n,,-\n"])
def test_names_of_groups_and_rows_without_values_are_not_read(write, start):
    table = sheets.read(write(start + "Gull,Oban,80\nAuk,Kesh,9\n"))
    assert table == (["Name", "Port", "Tons"], [["Gull", "Oban", "80"], ["Auk", "Kesh", "9"]])
