import gzip

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.plain_text import read_lines, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("final_newline", [True, False])
def test_encodings_and_line_breaks_give_the_same_lines(tmp_path, encoding, newline, final_newline):
    lines = ["cafés in Zürich", "", "what’s open"]
    path = tmp_path / "questions.txt"
    path.write_bytes((newline.join(lines) + newline * final_newline).encode(encoding))
    assert read_lines(path) == lines


@pytest.mark.parametrize(
    ("text", "lines"), [("", []), ("\n", [""]), ("a\n\n", ["a", ""]), ("a\u2028b", ["a\u2028b"])]
)
def test_lines_are_those_that_an_editor_shows(tmp_path, text, lines):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert read_lines(tmp_path / "a.txt") == lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "„Fuß“", "€5\t£3", "#½ ± ¾", "charset=cp1252 é"])
def test_a_short_text_is_read_rightly(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


def test_utf_16_may_be_big_endian(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffcafé".encode("utf-16-be"))
    assert read_text(tmp_path / "a.txt") == "café"


@pytest.mark.parametrize("start", [b"", "café\n".encode()])
def test_windows_1252_is_announced(tmp_path, caplog, start):
    (tmp_path / "a.txt").write_bytes(start + "café".encode("cp1252"))
    read_text(tmp_path / "a.txt")
    assert "Windows-1252" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04\x14\0sheet", "Save the sheet as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0sheet", "Save the sheet as CSV"),
        (gzip.compress(b"some text", mtime=0), "UTF-8"),
        (b"some\0text", "a NUL byte"),
        ("no byte-order mark".encode("utf-16-be"), "Save it as UTF-8"),
    ],
)
def test_other_bytes_are_refused_with_advice(tmp_path, data, message):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a.csv")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.tsv: No such file"):
        read_text(tmp_path / "nowhere.tsv")
