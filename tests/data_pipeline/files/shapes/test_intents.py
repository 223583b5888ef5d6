import pytest

from data_pipeline import InputError

MINT = {"tea": "mint"}
ROW = {"text": "tea", "intent": "brew"}


def test_rows_may_spell_their_arguments_differently(read_rows, as_data):
    keys = ["Slots", "slots", "arguments", "args", "parameters"]
    file = read_rows(*(ROW | {key: MINT} for key in keys), ROW | {"slots": None, "args": MINT})
    assert as_data(file) == [("tea", {"intent": "brew", "slots": MINT})] * 6


def test_arguments_may_be_a_string_of_json(read_rows, as_data):
    file = read_rows({"id": 1, "text": "tea", "name": "brew", "arguments": '{"tea": "mint"}'})
    assert as_data(file) == [("tea", {"name": "brew", "arguments": MINT})]


@pytest.mark.parametrize("start", ["text,intent,slots\n", "My rows,,\n,,\nText,INTENT, Slots\n"])
def test_a_table_may_have_the_slots_in_a_cell(pairs, start):
    assert pairs(start + 'mint tea,brew,"{""tea"": ""mint""}"\ntea,brew,{}\nhalt,stop,\n') == [
        ("mint tea", '{"intent": "brew", "slots": {"tea": "mint"}}'),
        ("tea", '{"intent": "brew", "slots": {}}'),
        ("halt", '{"intent": "stop", "slots": {}}'),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ROW | {"slost": MINT}, "'slost' may hold the arguments"),
        (ROW | {"slots": MINT, "args": {"cups": 2}}, "both 'slots' and 'args'"),
        (ROW | {"slots": MINT, "Slots": {"cups": 2}}, "two fields named 'Slots'"),
        (ROW | {"slots": "tea=mint"}, "'slots' are not valid JSON"),
        (ROW | {"slots": 7}, "'slots' is not an object"),
        ({"text": "tea", "slots": MINT}, "'intent' is missing"),
    ],
)
def test_arguments_are_never_dropped_in_silence(read_rows, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_rows(ROW | {"slots": MINT}, row)
