"""A small parser without an encoder or schemas, trained on made-up pairs."""

import json
import random

import hypothesis
import pytest
from hypothesis import strategies as st

from data_pipeline.formalisms.frames import Frame, Value
from semtag_jax import InputError, Parser, config, experiment
from semtag_jax.runs.export import export_parser

SMALL = {"steps": 300, "eval_every": 300, "size": 48, "buckets": 1, "learning_rate": 0.02}
ACCOUNTS = ("AC-1041", "AC-7720", "AC-3308")


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def pairs(rng):
    def word():
        return "".join(rng.choice("bdklmnrst") + rng.choice("aeiou") for _ in range(2))

    for _ in range(40):
        hour, name = rng.randint(1, 11), word().title()
        half, later = rng.choice([("am", 0), ("pm", 12)])
        task = " ".join(
            rng.choice([word(), word().title(), "the"]) for _ in range(rng.randint(1, 4))
        )
        remind = call("remind", task=task, time=f"{hour + later:02}:00")
        yield f"remind me to {task} at {hour} {half}", remind
        said, state = rng.choice([("on", True), ("off", False)])
        yield f"turn the {name} lamp {said}", call("lamp", room=name, on=state)
        yield f"ring {name}", call("ring", who=name)
        yield f"ring the boss of {name}", call("ring", who=call("boss", of=name))
        degrees, account = rng.randint(10, 30), rng.choice(ACCOUNTS)
        yield f"heat to {degrees} degrees", call("heat", degrees=degrees)
        yield f"pay {name} from my account", call("pay", to=name, account=account)
        yield f"visit {name} tomorrow", call("visit", who=name, day="2031-05-02")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    rows = (json.dumps({"utterance": u, "meaning": m}) + "\n" for u, m in pairs(random.Random(0)))
    (folder / "calls.jsonl").write_text("".join(rows))
    # Without a time, the date of "tomorrow" cannot be learned.
    flags = {"data.path": str(folder / "calls.jsonl"), "data.refit": "false", "data.now": "none"}
    flags |= {f"parser.{key}": str(value) for key, value in SMALL.items()}
    experiment.run(config.load("custom:scratch", flags), folder / "runs/calls")
    return folder


@pytest.fixture(scope="module")
def parser(folder):
    return Parser.load(folder / "runs/calls")


def test_a_declined_parse_has_only_its_guess_unless_the_threshold_is_0(parser):
    question = "do not turn the Hall lamp on"
    (declined,) = parser.parse([question])
    (given,) = parser.with_settings({"decode.min_confidence": 0}).parse([question])
    assert (declined.meaning, declined.data, declined.spans) == ("", None, ())
    assert '"not", which negates' in declined.error
    assert (declined.guess, given.guess, given.error) == (given.meaning, given.meaning, None)


@pytest.mark.parametrize(
    ("question", "argument"),
    [("pay Kiko from my account", "account"), ("visit Bo tomorrow", "day")],
)
def test_a_value_that_cannot_be_read_is_not_remembered(parser, question, argument):
    (parse,) = parser.parse([question])
    assert json.loads(parse.guess)["arguments"][argument] == "<unknown>"
    assert (parse.meaning, f'no value for "{argument}"' in parse.error) == ("", True)


def test_an_export_has_no_value_that_was_copied_or_withheld(folder, parser, tmp_path):
    exported = "".join(
        path.read_text()
        for path in export_parser(folder / "runs/calls", tmp_path)
        if path.suffix == ".json"
    )
    tasks = [m["arguments"].get("task", "") for _, m in pairs(random.Random(0))]
    private = [*ACCOUNTS, "2031-05-02", *(task for task in tasks if " " in task)]
    assert [value for value in private if value in exported] == []
    question = ["remind me to nap at 3 pm"]
    assert Parser.load(tmp_path).parse(question) == parser.parse(question)


@pytest.mark.parametrize("mark", ["?", ".", "!", " ?!"])
def test_a_final_mark_changes_nothing(parser, mark):
    questions = [question for question, _ in pairs(random.Random(0))][:40]
    assert parser.parse([question + mark for question in questions]) == parser.parse(questions)


def test_a_value_may_be_a_long_run_of_new_words(parser):
    task = "file sales figures without fail"
    (parse,) = parser.parse([f"remind me to {task} at 3 pm"])
    assert parse.data == call("remind", task=task, time="15:00")


def test_a_combining_accent_is_read_as_the_composed_letter(parser):
    apart, composed = parser.parse(["ring Rene\u0301e", "ring Ren\xe9e"])
    assert (apart.data, apart.warnings) == (call("ring", who="Ren\xe9e"), ())
    assert apart.confidence == pytest.approx(composed.confidence)


@pytest.mark.parametrize(
    ("said", "degrees"), [("21.5", 21.5), ("minus 5", -5), ("5k", 5000), ("two dozen", 24)]
)
def test_a_number_is_taken_whole(parser, said, degrees):
    assert parser.parse([f"heat to {said} degrees"])[0].data == call("heat", degrees=degrees)


@pytest.mark.parametrize(("said", "time"), [("half past twelve", "12:30"), ("7 30 pm", "19:30")])
def test_a_time_is_taken_whole(parser, said, time):
    (parse,) = parser.parse([f"remind me to nap at {said}"])
    assert parse.data == call("remind", task="nap", time=time)


def test_spans_come_back_as_typed_beside_closed_and_nested_values(parser):
    questions = ["turn the Þórsmörk lamp off", "ring the boss of Quincy", " "]
    lamp, ring, empty = parser.parse(questions)
    assert lamp.meaning == json.dumps(call("lamp", room="Þórsmörk", on=False), ensure_ascii=False)
    assert [(s.role, s.text, s.start, s.end) for s in lamp.spans] == [("room", "Þórsmörk", 9, 17)]
    assert ring.data == call("ring", who=call("boss", of="Quincy"))
    assert empty.error


def test_a_call_without_an_argument_that_it_always_has_is_found_out(parser):
    catalogue = parser.predictors[0].reader.rows.catalogue
    assert catalogue.missing(Frame("remind", (("task", Value("nap")),))) == ["time"]
    assert parser.parse(["remind me to nap at 3 pm"])[0].warnings == ()


@hypothesis.settings(max_examples=40)
@hypothesis.given(st.text(st.sampled_from('"\\{}[],:\n\0 a7é'), max_size=8))
def test_any_words_give_a_well_formed_call_with_known_arguments(parser, words):
    known = {m["name"]: m["arguments"].keys() for _, m in pairs(random.Random(0))}
    question = f"remind me to {words} at 9 pm"
    (best,) = parser.with_settings({"decode.min_confidence": 0}).parse([question], n_best=3)
    for parse in (best, *best.alternatives):
        assert json.loads(parse.meaning) == parse.data
        for made in parse.data if isinstance(parse.data, list) else [parse.data]:
            assert made["arguments"].keys() <= known[made["name"]]
        assert all(question[span.start : span.end] == span.text for span in parse.spans)


def test_other_meanings_are_refused_in_one_message(tmp_path):
    settings = config.load("demo:smoke", {"parser.family": "spans", "data.loader": "resident"})
    with pytest.raises(InputError, match="reads JSON, calls and labelled brackets"):
        experiment.run(settings, tmp_path)


def test_a_rasa_synonym_applies_at_prediction_and_the_log_is_true(semtag, tmp_path):
    ports = ("Oban", "Kesh", "Brin", "Tull", "Port Ellen", "Vik", "Port Erin", "Rye")
    examples = [f"{verb} to [{port}](port)" for verb in ("sail", "row", "go") for port in ports]
    (tmp_path / "nlu.yml").write_text(
        "nlu:\n- intent: travel\n  examples: |\n"
        + "".join(f"    - {example}\n" for example in examples)
        + "- synonym: Oban\n  examples: |\n    - seal town\n"
    )
    flags = [f"--config.parser.{key}={value}" for key, value in SMALL.items()]
    flags += ["--config.data.loader=resident", "--config.data.train_on=all"]
    _, _, log = semtag(
        "--config=custom:scratch", "--config.data.path=nlu.yml", "--workdir=run", *flags
    )
    assert ("Family: spans" in log, "stemmed" in log, "symbol_pattern" in log) == (
        True,
        False,
        False,
    )
    (parse,) = Parser.load(tmp_path / "run").parse(["sail to Seal Town"])
    assert parse.data == {"intent": "travel", "slots": {"port": "Oban"}}


def test_pruning_changes_no_answer_however_unlikely(parser):
    questions = [question for question, _ in pairs(random.Random(1))][:30]
    questions += [f"do not {question} or Bo" for question in questions]
    plain = parser.with_settings({"decode.prune": False})
    assert parser.guesses(questions) == plain.guesses(questions)


def test_there_are_as_many_alternatives_as_are_asked_for(parser):
    lenient = parser.with_settings({"decode.min_confidence": 0})
    parses = lenient.parse([f"do not {q} or Bo" for q, _ in pairs(random.Random(1))][:7], n_best=6)
    assert max(len({other.meaning for other in parse.alternatives}) for parse in parses) == 5
