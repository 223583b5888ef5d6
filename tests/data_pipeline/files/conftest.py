import pytest

from data_pipeline.files.pairs_file import read_file


@pytest.fixture
def write(tmp_path):
    def write(text, name="pairs.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def pairs(write):
    """Reads a text as a file, and returns its (utterance, meaning) pairs."""

    def pairs(text, name="pairs.txt", **options):
        examples = read_file(write(text, name), **options).examples
        return [(example.utterance, example.meaning) for example in examples]

    return pairs
