import datetime
import json

import pytest

from data_pipeline import DataSettings, InputError
from data_pipeline.batches import Preprocessor
from data_pipeline.corpora import own_data
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.files import pairs_file
from data_pipeline.formalisms.frames import Frame, Value

PROPERTIES = {
    "cups": {"type": "integer", "maximum": 9},
    "hot": {"type": "boolean"},
    "extras": {"type": "array", "items": {"type": "string"}},
    "at": {"type": "string", "format": "time"},
}
TOOLS = [{"name": "brew", "parameters": {"type": "object", "properties": PROPERTIES}}]
CALL = '{"name": "brew", "arguments": {"cups": %d}}'


def rows(notation=CALL, **fields):
    return [{"utterance": f"brew {n} cups", "meaning": notation % n, **fields} for n in range(1, 7)]


def chats(**fields):
    return [
        {
            "messages": [
                {"role": "user", "content": row["utterance"]},
                {"role": "assistant", "tool_calls": [json.loads(row["meaning"])]},
            ],
            **fields,
        }
        for row in rows()
    ]


@pytest.fixture
def load(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))

    def load(rows, **settings):
        (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
        paths = {"path": str(tmp_path / "pairs.jsonl"), "tools": str(tmp_path / "tools.json")}
        return Dataset.load(DataSettings(**paths | settings, loader="resident", train_on="all"))

    return load


@pytest.mark.parametrize(
    "notation",
    [
        CALL,
        f"[{CALL}]",
        '{"fn": "brew", "with": {"cups": %d}}',
        '{"do": {"what": "brew", "how": {"cups": %d}}}',
        '{"op": "brew", "cups": %d}',
        "brew(cups=%d)",
        "brew(%d)",
        "brew(cups=1); brew(cups=%d)",
    ],
)
def test_a_call_that_breaks_its_schema_is_a_bad_row_in_any_notation(load, notation):
    pairs = [*rows(notation), {"utterance": "hello", "meaning": "[]"}]
    assert list(load(pairs).tools) == ["brew"]
    pairs.append({"utterance": "brew a dozen", "meaning": notation % 12})
    with pytest.raises(InputError, match=r"line 8: brew\.cups breaks its schema: 12 is greater"):
        load(pairs)
    assert len(load(pairs, skip_bad_rows=True).splits["train"]) == 7


def test_the_notation_learns_arrays_from_the_schema_and_the_tools_learn_its_literals(load):
    data = load(rows("brew(cups=%d)"))
    tokens = data.formalism.unframe(Frame("brew", (("extras", Value("milk")),)))
    assert data.formalism.write(tokens) == 'brew(extras=["milk"])'
    assert [value.text for value in data.tools["brew"].argument("hot").enum] == ["True", "False"]


def test_a_time_may_lack_its_offset_only_if_the_pairs_write_it_so(load):
    assert load(rows('brew(at="0%d:30:00Z")')).tools.local_formats == ()
    assert load(rows('brew(at="0%d:30")')).tools.local_formats == ("time",)


@pytest.mark.parametrize("notation", ["SELECT a FROM b WHERE c = %d", '{"cups": %d}'])
def test_tools_are_refused_for_meanings_that_are_not_calls(load, notation):
    with pytest.raises(InputError, match=r"data\.tools is for meanings that are calls"):
        load(rows(notation))


def test_chats_bring_their_own_tools_unless_the_key_says_none(load):
    assert list(load(chats(tools=TOOLS), tools="").tools) == ["brew"]
    logs = [*chats(functions=TOOLS), *chats(tools=[{"name": "brew"}])]
    with pytest.raises(InputError, match=r"line 7: .* another definition at .*line 1\b"):
        load(logs, tools="")
    assert load(logs, tools="none").tools is None


def test_a_rows_time_comes_before_the_default(load):
    data = load([*rows()[:3], *rows(now="2031-05-04T09:30+02:00")[3:]], now="2030-01-02")
    times = {example.now.isoformat() for example in data.splits["train"]}
    assert times == {"2030-01-02T00:00:00", "2031-05-04T09:30:00+02:00"}
    with pytest.raises(InputError, match="line 7: now is '4/5/2031'"):
        load([*rows(), *rows(now="4/5/2031")])
    with pytest.raises(InputError, match=r"^data\.now is 'today'"):
        load(rows(), now="today")


def test_times_survive_a_split(tmp_path):
    lines = [f"brew {n}\tbrew({n})\t2031-05-0{n}" for n in range(1, 7)]
    (tmp_path / "pairs.tsv").write_text("\n".join(["utterance\tmeaning\tNow", *lines]))
    file = own_data.read(tmp_path / "pairs.tsv", DataSettings())
    (written,) = pairs_file.write_splits(file, {"dev": file.examples[2:3]}, tmp_path)
    assert own_data.read(written, DataSettings()).examples[0].now == datetime.datetime(2031, 5, 3)


def test_tools_and_times_count_in_the_fingerprint_only_where_they_are_read(load):
    logs = chats(tools=TOOLS, now="2031-05-04")
    plain = load(chats(), tools="").fingerprint()
    assert load(logs, tools="none", now="none").fingerprint() == plain
    others = load(logs, tools="none").fingerprint(), load(logs, now="none").fingerprint()
    assert len({plain, *others}) == 3


def test_the_preprocessor_keeps_the_tools(load):
    data = load(rows())
    saved = json.loads(json.dumps(data.preprocessor().to_json()))
    assert Preprocessor.from_json(saved).tools == data.tools


def test_a_stray_key_beside_the_arguments_is_named_and_no_other_row_is_blamed(load):
    stray = {"utterance": "brew 7", "meaning": (CALL % 7)[:-1] + ', "remarks": "seen"}'}
    with pytest.raises(InputError, match="'remarks' stands beside 'arguments' in only a few"):
        load([*rows(), stray])
