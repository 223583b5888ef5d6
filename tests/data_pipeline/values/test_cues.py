import pytest

from data_pipeline.values import cues


@pytest.mark.parametrize(
    ("said", "keys"),
    [
        ("Cheapest flights", ["cheapest"]),
        ("pets 5 or older", ["or older"]),
        ("it isn't over", ["not", "over"]),
        ("Is it so that it is", ["^is"]),
        ("befor noon", ["befor", "noon"]),
        ("a priest in Budapest wants toppings in 5 mins", []),
    ],
)
def test_cues_are_found_in_raw_and_stemmed_words_but_not_in_their_lookalikes(said, keys):
    assert [key for key, _ in cues.find(said.split()).values()] == keys
