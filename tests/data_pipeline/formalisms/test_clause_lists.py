import itertools
import json
import random

import pytest

from data_pipeline import DataSettings, MeaningError
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms import ClauseLists, Tokens, detect, tree
from data_pipeline.formalisms.clause_lists.notation import OBJECT, PRESENT
from data_pipeline.formalisms.detection import from_json
from data_pipeline.formalisms.frames import Frame, Value

DAYS = ["monday", "next friday", "noon", "the first of may", "tomorrow"]
NAMES = ["ana", "bo li", "cy", "dee", "eve marsh", "flo", "gus", "hal", "ida may", "jo"]


def queries(count=150):
    """Returns pairs with at most two clauses. No word spells `open`, `start` or `desc`."""
    rng, pairs = random.Random(0), []
    for _ in range(count):
        day, name, other = rng.choice(DAYS), *rng.sample(NAMES, 2)
        top, noun = rng.randint(1, 9), rng.choice(["event", "task", "note"])
        clauses = [
            (f"after {day}", f"FILTER start gt {day}"),
            (f"with {name}", f"FILTER guest eq {name}"),
            (f"and {other}", f"FILTER guest eq {other}"),
            (f"at a price over {top}0", f"FILTER price gt {top}0"),
            rng.choice([("to do", "FILTER status eq open"), ("done", "FILTER status eq shut")]),
            ("once each", "DISTINCT"),
            rng.choice([("by time", "ORDERBY start"), ("latest first", "ORDERBY start desc")]),
            (f"top {top}", f"TOP {top}"),
        ]
        chosen = [clauses[i] for i in sorted(rng.sample(range(len(clauses)), rng.randint(0, 2)))]
        pairs.append(
            tuple(map(" ".join, zip((f"any {noun}", f"GET {noun}"), *chosen, strict=True)))
        )
    return pairs


def detected(pairs):
    return detect([meaning for _, meaning in pairs], [utterance for utterance, _ in pairs])


def frame_of(formalism, meaning):
    return formalism.frame(formalism.parse(meaning))


@pytest.fixture(scope="module")
def formalism():
    return detected(queries())


@pytest.mark.parametrize("case", [str, str.lower])
def test_a_meaning_may_have_more_clauses_than_any_pair(case):
    formalism = detected([(utterance, case(meaning)) for utterance, meaning in queries()])
    meaning = (
        "GET event FILTER start gt late june FILTER guest eq kim FILTER guest eq lu chen "
        "FILTER price gt 15 FILTER status eq open DISTINCT ORDERBY start TOP 12"
    )
    arguments = [
        ("FILTER start gt", Value("late june")),
        ("FILTER guest eq", Value("kim")),
        ("FILTER guest eq", Value("lu chen")),
        ("FILTER price gt", Value("15", "number")),
        ("FILTER status eq", Value("open")),
        ("DISTINCT", PRESENT),
        ("ORDERBY", Value("start")),
        ("TOP", Value("12", "number")),
    ]
    expected = Frame(case("GET event"), tuple((case(role), value) for role, value in arguments))
    assert frame_of(formalism, case(meaning)) == expected
    assert not formalism.has_calls


def test_a_modifier_stays_in_its_clause(formalism):
    assert len(frame_of(formalism, "GET note ORDERBY start desc").arguments) == 1


def test_predicted_clauses_are_put_in_the_order_of_the_pairs(formalism):
    frame = frame_of(formalism, "GET task FILTER start gt noon FILTER guest eq cy DISTINCT TOP 2")
    for arguments in itertools.permutations(frame.arguments):
        assert formalism.ordered(frame._replace(arguments=arguments)) == frame


def test_clauses_that_come_in_either_order_keep_theirs():
    pairs = []
    for a, b in itertools.permutations(NAMES, 2):
        pairs.append((f"from {a} to {b}", f"ROUTE FROM {a} TO {b}"))
        pairs.append((f"to {a} from {b}", f"ROUTE TO {a} FROM {b}"))
    formalism = detected(pairs)
    for meaning in ("ROUTE TO rome FROM oslo", "ROUTE FROM oslo TO rome"):
        frame = frame_of(formalism, meaning)
        assert dict(frame.arguments) == {"FROM": Value("oslo"), "TO": Value("rome")}
        assert formalism.ordered(frame) == frame


def test_a_head_may_hold_a_value_and_phrases_may_be_quoted():
    pairs = []
    for number, name in enumerate(f"{a}{b}" for a in "xyz" for b in NAMES):
        spelled = f'"{name}"' if " " in name else name
        pairs.append((f"put on {name}", f"play {spelled}"))
        pairs.append((f"{name} at {number}", f"play {spelled} volume {number}"))
    formalism = detected(pairs)
    frame = Frame("play", ((OBJECT, Value('a "b" volume 3')), ("volume", Value("7", "number"))))
    assert formalism.unframe(frame) == ["play", r'"a \"b\" volume 3"', "volume", "7"]
    assert frame_of(formalism, formalism.write(formalism.unframe(frame))) == frame


def test_a_value_may_start_with_a_keyword(formalism):
    frame = frame_of(formalism, "GET note FILTER guest eq TOP cat")
    assert frame.arguments == (("FILTER guest eq", Value("TOP cat")),)


@pytest.mark.parametrize("quotes_phrases", [False, True])
def test_any_tokens_come_back_from_their_frame(formalism, quotes_phrases):
    formalism = from_json(formalism.to_json() | {"quotes_phrases": quotes_phrases})
    words = ["GET", "FILTER guest eq", "FILTER", "start", "ORDERBY", "TOP", "DISTINCT", "true"]
    words += ["3", "007", '"', '""', '"a  TOP"', r'"\q"', "\\", "(", "é", OBJECT]
    rng = random.Random(0)
    for _ in range(1000):
        meaning = " ".join(rng.choices(words, k=rng.randint(1, 8)))
        parsed = formalism.parse(meaning)
        tokens = formalism.unframe(formalism.frame(parsed))
        assert tokens == tree.tokens(parsed) == formalism.tokenize(meaning)
        assert formalism.write(tokens) == " ".join(Tokens().tokenize(meaning))


def test_an_empty_meaning_is_malformed(formalism):
    assert formalism.tokenize(" ") == []
    with pytest.raises(MeaningError, match="empty"):
        formalism.parse(" ")


def test_what_was_learned_is_saved(formalism):
    assert from_json(json.loads(json.dumps(formalism.to_json()))) == formalism


def actions():
    counts = {"once": 1, "twice": 2, "thrice": 3}
    for verb, side, count in itertools.product(
        ["walk", "run", "hop", "look"], ["left", "right"], counts
    ):
        yield f"{verb} {side} {count}", " ".join([f"turn_{side} {verb}"] * counts[count])


def sentences():
    rng = random.Random(0)
    words = [f"{a}{b}" for a in "bdfgklmnpr" for b in "aeiou"]
    for name in NAMES * 10:
        chosen = rng.sample(words, 5)
        yield f"tell {name}", " ".join([*chosen[:3], "zu", name, *chosen[3:]])


@pytest.mark.parametrize(
    "pairs",
    [
        list(actions()),
        list(sentences()),
        [(f"call {name} at {n}", "CALL") for name in NAMES for n in range(5)],
        [(u, m.replace("FILTER", "FILTER (") + " )") for u, m in queries()],
        queries(10),
    ],
    ids=["actions", "free text", "labels", "brackets", "too few"],
)
def test_other_languages_stay_plain_tokens(pairs):
    assert detected(pairs) == Tokens()


def test_another_formalism_comes_first():
    pairs = [
        (f"{n} of {name}", f"SELECT a FROM b WHERE c = '{name}' LIMIT {n}")
        for name in NAMES
        for n in range(5)
    ]
    assert detected(pairs).name == "sql"


@pytest.mark.parametrize(
    ("name", "kind"), [("", ClauseLists), ("clause_lists", ClauseLists), ("tokens", Tokens)]
)
def test_a_file_is_read_in_the_formalism_that_is_shown_or_named(tmp_path, name, kind):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{utterance}\t{meaning}\n" for utterance, meaning in queries()))
    formalism = Dataset.load(DataSettings(path=str(path), formalism=name)).formalism
    assert isinstance(formalism, kind)
    assert ("bo li" in formalism.tokenize("GET task FILTER guest eq bo li")) == (
        kind is ClauseLists
    )
