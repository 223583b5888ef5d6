import json

import pytest

from data_pipeline import InputError

WORDS = "brew earl grey mint"
SLOTS = {"tea": ["earl grey", "mint"]}


@pytest.mark.parametrize(
    "tags",
    ["O B-tea I-tea B-tea", "O B-tea E-tea S-tea", "O B-tea L-tea U-tea", "O I-tea I-tea B-tea"],
)
def test_tags_become_slots(read_rows, as_data, tags):
    file = read_rows({"tokens": WORDS.split(), "tags": tags.split(), "intent": "brew"})
    assert as_data(file) == [(WORDS, {"intent": "brew", "slots": SLOTS})]


@pytest.mark.parametrize("start", ["", "text\tslots\n"])
@pytest.mark.parametrize("delimiter", "\t,")
def test_a_table_may_have_all_the_tags_in_a_cell(pairs, start, delimiter):
    text = start + f"{WORDS}\tO B-tea I-tea B-tea\n" * 2
    assert pairs(text.replace("\t", delimiter)) == [(WORDS, json.dumps({"slots": SLOTS}))] * 2


def test_chosen_columns_are_read_as_they_are(pairs):
    assert pairs("brew mint\tO B-tea", columns=("1", "2")) == [("brew mint", "O B-tea")]


@pytest.mark.parametrize(
    ("tags", "message"), [("O", "2 words but 1 tags"), ("O tea", "'tea' is not a tag")]
)
def test_tags_that_do_not_fit_the_words_are_refused(read_rows, tags, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_rows({"text": "a", "tags": "B-x"}, {"text": "brew mint", "tags": tags})
