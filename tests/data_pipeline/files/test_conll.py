import json

import pytest

from data_pipeline import InputError

TEXT = "brew\tO\nearl\tB-tea\ngrey\tI-tea\n,\tO\n\ndim\tO\n#\tO\nhall\tB-room\n"
PAIRS = [
    ("brew earl grey ,", '{"slots": {"tea": "earl grey"}}'),
    ("dim # hall", '{"slots": {"room": "hall"}}'),
]


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\t", " "),
        TEXT.replace("\t", ";").replace("\n\n", "\n;\n"),
        TEXT.replace("\t", " NN B-NP "),
        TEXT.replace("B-tea", "B-tea\tchecked"),
        "-DOCSTART-\tO\n\n" + TEXT,
        "My corpus\n\nWord\tTag\n" + TEXT,
        "\n".join("\t".join(line.split("\t")[::-1]) for line in TEXT.split("\n")),
    ],
)
def test_each_block_of_tagged_words_is_a_pair(pairs, text):
    assert pairs(text) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "# intent = brew\n1\tsome\tbrew\tO\n2\tmint\tbrew\tB-tea\n",
        "some O\nmint B-tea\nbrew\n",
    ],
)
def test_an_intent_may_be_a_comment_or_the_last_line(pairs, text):
    meaning = {"intent": "brew", "slots": {"tea": "mint"}}
    assert pairs(text) == [("some mint", json.dumps(meaning))]


def test_a_word_without_a_tag_is_named(pairs):
    with pytest.raises(InputError, match="line 6: 'dim X' is not a word and its tag"):
        pairs(TEXT.replace("dim\tO", "dim\tX"))
