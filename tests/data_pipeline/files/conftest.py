import json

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


@pytest.fixture
def read_rows(write):
    """Reads rows as a file of JSON Lines."""

    def read_rows(*rows, **options):
        return read_file(write("\n".join(map(json.dumps, rows)), "pairs.jsonl"), **options)

    return read_rows


@pytest.fixture
def as_data():
    """Returns the (utterance, decoded meaning) pairs of a file whose meanings are JSON."""
    return lambda file: [(pair.utterance, json.loads(pair.meaning)) for pair in file.examples]
