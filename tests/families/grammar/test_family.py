import itertools
import json
import random
import re
import subprocess
import sys

import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset
from semtag_jax import Parser, config, experiment
from semtag_jax.families.grammar import selection, suitability


def write_pairs(folder, pairs):
    path = folder / "pairs.tsv"
    path.write_text("".join(f"{q}\t{meaning}\n" for q, meaning in pairs.items()), "utf-8")
    return str(path)


@pytest.fixture(scope="module")
def run(dances, tmp_path_factory):
    """Training shows `<dip>` only on its own."""
    folder = tmp_path_factory.mktemp("grammar")
    (folder / "test").mkdir()
    keys = {
        "data.train": write_pairs(folder, dances | {"<dip>": "DIP"}),
        "data.test": write_pairs(folder / "test", {"<dip> again": "both ( DIP , DIP )"}),
        "data.train_on": "train+dev",
        "parser.steps": 100,
    }
    experiment.run(config.load("custom", keys), folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def parser(run):
    return Parser.load(run)


def test_custom_takes_a_grammar_that_puts_rare_words_and_new_numerals_anywhere(parser):
    first, second = parser.parse(["slowly <dip> again then hop", "wait 731 again"])
    assert parser.settings.parser.family == "grammar"
    assert first.meaning == "seq ( both ( slow ( DIP ) , slow ( DIP ) ) , HOP )"
    assert second.meaning == "both ( pause ( 731 ) , pause ( 731 ) )"


def test_a_parse_has_its_derivation_and_the_tags_that_follow(parser):
    (parse,) = parser.parse(["Slowly hop again"])
    assert parse.tags[::2] == ("slow", "both")
    assert json.loads(json.dumps(parse.to_json()))["derivation"] == [
        {"rule": "#1 again → both ( #1 , #1 )", "start": 0, "end": 3},
        {"rule": "slowly #1 → slow ( #1 )", "start": 0, "end": 2},
        {"rule": "hop → HOP", "start": 1, "end": 2},
    ]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("hop then waltz", "cannot parse the question, as no rule has: waltz"),
        ("wait hop", 'like "hop" as the #1 of "wait #1 → pause ( #1 )"'),
        ("731", 'like "731" as its whole question'),
        ("hop then spin then bow", "two meanings"),
        ("then hop", "no rules join its words"),
        ("hop" + " again" * 60, "too many parses"),
        ("hop" + " again" * 10, "decode.max_length"),
    ],
)
def test_a_question_without_a_parse_is_declined_with_the_reason(parser, question, reason):
    (parse,) = parser.parse([question])
    assert not parse.meaning
    assert reason in parse.error


def test_a_phrase_of_the_wrong_type_keeps_its_guess_and_has_little_confidence(parser):
    (parse,) = parser.parse(["wait hop"])
    assert parse.guess == "pause ( HOP )"
    assert parse.confidence < 0.5


def test_an_ensemble_of_one_run_twice_changes_nothing(run, parser):
    questions = ["slowly bow then spin again", "waltz"]
    alone, twice = parser.parse(questions), Parser.load(run, ensemble=[run]).parse(questions)
    assert [parse.meaning for parse in twice] == [parse.meaning for parse in alone]
    assert twice[0].confidence == pytest.approx(alone[0].confidence)


def test_an_export_parses_without_jax(run, tmp_path, semtag):
    semtag("export", f"--workdir={run}", "--format=parser", f"--output={tmp_path / 'out'}")
    program = (
        "import sys; from semtag_jax import Parser\n"
        "print(Parser.load(sys.argv[1]).parse(['bow'])[0].meaning, 'jax' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "out"], text=True)
    assert printed == "BOW False\n"


def test_the_report_shows_the_rules_and_a_derivation(run):
    page = (run / "report.html").read_text("utf-8")
    rules, parses = (
        page.split(f'id="{name}"')[1].split("</section>")[0] for name in ("rules", "parses")
    )
    assert "#1 then #2 → seq ( #1 , #2 )" in rules
    assert "any numeral" in rules and "5 → 5" not in rules
    assert "#1 again → both ( #1 , #1 )" in parses
    assert re.findall(r"--depth:(\d)", parses) == ["0", "1"]
    assert "&lt; dip &gt; → DIP" in rules and "&lt; dip &gt; → DIP" in parses


def reason(folder, pairs):
    return suitability.reason(
        Dataset.load(DataSettings(path=write_pairs(folder, pairs), train_on="all"))
    )


def test_pairs_that_no_small_grammar_explains_get_only_the_first_stage(
    dances, tmp_path, monkeypatch
):
    budgets, work = [], selection.Work
    monkeypatch.setattr(selection, "Work", lambda steps: budgets.append(steps) or work(steps))
    meanings = random.Random(0).sample(list(dances.values()), len(dances))
    assert not reason(tmp_path, dict(zip(dances, meanings, strict=True)))
    assert 0 < sum(budgets) < 1_000_000


def test_the_trial_finds_a_grammar_with_hundreds_of_names_and_numerals(tmp_path):
    rng, pairs = random.Random(0), {}
    names = ["".join(letters) for letters in itertools.product("bdgkl", "aeiou", "mnprst", "ao")]
    for _ in range(900):
        one, two, seconds = (
            rng.randrange(len(names)),
            rng.randrange(len(names)),
            rng.randrange(9999),
        )
        pairs[f"lead {names[one]} to {names[two]}"] = f"lead ( to ( d{two} ) , d{one} )"
        pairs[f"spin {names[one]} for {seconds}"] = f"during ( spin ( d{one} ) , {seconds} )"
    assert reason(tmp_path, pairs)


def test_new_words_and_single_calls_get_no_trial(dances, tmp_path, monkeypatch):
    monkeypatch.delattr(selection, "best_search")
    assert not reason(tmp_path, {f"{q} w{n}": m for n, (q, m) in enumerate(dances.items())})
    calls = {
        f"set lamp {lamp} to {level}": f"dim(lamp={lamp}, level={level})"
        for lamp in range(12)
        for level in range(12)
    }
    assert not reason(tmp_path, calls)
