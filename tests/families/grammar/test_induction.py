import pytest

from data_pipeline.formalisms import Terms, Tokens
from semtag_jax.families.grammar import chart, induction
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.induction import Induction
from semtag_jax.families.grammar.rules import Alphabet, Production
from semtag_jax.families.grammar.work import Work


def induced(pairs, formalism, steps=1e6):
    texts = [(question.split(), meaning.split()) for question, meaning in pairs.items()]
    alphabet = Alphabet.of(text for pair in texts for text in pair)
    boundaries = Boundaries.learn(list(map(formalism.parse, pairs.values())), alphabet)
    search, sample = (
        Induction(boundaries, 25),
        induction.sample([alphabet.pair(*pair) for pair in texts], 1000),
    )
    is_finished = search.extend(sample, Work(steps))
    derived = [pair for pair in sample if chart.derivations(search.rules, pair, Work(1e6))]
    return set(map(alphabet.show, search.rules)), is_finished, len(derived)


@pytest.mark.parametrize("shortest", [1, 4])
def test_the_rules_of_a_language_are_found_even_if_no_pair_is_short(dances, shortest):
    pairs = {q: meaning for q, meaning in dances.items() if len(q.split()) >= shortest}
    rules, is_finished, derived = induced(pairs, Terms())
    assert (is_finished, derived) == (True, len(pairs))
    assert rules == {
        *("wait 2 → pause ( 2 )", "wait 5 → pause ( 5 )"),
        *("hop → HOP", "spin → SPIN", "bow → BOW"),
        "slowly #1 → slow ( #1 )",
        "#1 again → both ( #1 , #1 )",
        "#1 then #2 → seq ( #1 , #2 )",
    }


def test_a_word_that_decides_the_order_is_kept_and_one_that_means_nothing_is_dropped():
    moves = {"hop": "H", "spin": "S", "bow": "B"}
    pairs = {f"{a} then {b}": f"{x} {y}" for a, x in moves.items() for b, y in moves.items()}
    pairs |= {f"{a} once {b}": f"{y} {x}" for a, x in moves.items() for b, y in moves.items()}
    pairs |= {f"please {question}": meaning for question, meaning in pairs.items()}
    rules, *_ = induced(moves | pairs, Tokens())
    assert {rule for rule in rules if "#" in rule} == {
        "#1 then #2 → #1 #2",
        "#1 once #2 → #2 #1",
        "please #1 → #1",
    }


def test_a_search_that_runs_out_of_work_keeps_the_rules_that_it_has(dances):
    _, is_finished, derived = induced(dances, Terms(), steps=500)
    assert not is_finished
    assert 25 <= derived < len(dances)


def test_a_sample_has_every_word_and_starts_with_the_plainest_pairs():
    pairs = [Production("ab" * n, "A" * n) for n in range(40, 0, -1)] + [
        Production("ab" * 20 + "z", "Z")
    ]
    sample = induction.sample(pairs, 4)
    assert len(sample) < 10
    assert sample[0] == Production("ab", "A")
    assert pairs[-1] in sample
