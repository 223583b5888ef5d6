import pytest

from data_pipeline import DataSettings, formalisms, text
from data_pipeline.batches import Preprocessor
from data_pipeline.entities import Raw, learn_linker
from data_pipeline.example import Example
from data_pipeline.text import Words


@pytest.fixture(scope="session")
def prepare():
    """Returns what learns a preprocessor, with its linker, from (utterance, meaning) texts."""

    def learn(rows):
        formalism = formalisms.detect([meaning for _, meaning in rows])
        pairs = [(Words(text.tokenize(u), u), formalism.parse(meaning)) for u, meaning in rows]
        utterances = Raw(text.Normalizer(stem=False), learn_linker(pairs, formalism))
        train = [Example(*row) for row in rows]
        return Preprocessor.learn(train, formalism, utterances, DataSettings())

    return learn
