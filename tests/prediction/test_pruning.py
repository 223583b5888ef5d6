import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_pipeline.entities import Reading
from semtag_jax import Parser
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.prediction import pruning
from semtag_jax.prediction.ranker import score
from semtag_jax.runs.folder import RunFolder


def best(question, penalty=1.0):
    """Takes (prior, [(probability, length), ...]) for each reading. Returns a score, and calls."""
    settings, calls = DecodeSettings(length_penalty=penalty), []
    readings = [Reading((n,), (), {}, math.log(prior)) for n, (prior, _) in enumerate(question)]

    def beam(reading, size):
        calls.append((reading.words[0], size))
        meanings = sorted(question[reading.words[0]][1], reverse=True)[:size]
        return [Candidate(("a",) * length, math.log(p)) for p, length in meanings]

    def search(readings, own):
        return [beam(reading, own.beam_size) for reading in readings]

    (found,) = pruning.searched([readings], search, settings)
    return max(score(r, guess, settings) for r, own in found for guess in own), calls


def test_a_sure_question_takes_one_greedy_search():
    assert best([(0.99, [(0.95, 30), (0.05, 40)]), (0.01, [(1.0, 30)])])[1] == [(0, 1)]


def test_a_longer_and_less_likely_meaning_still_wins():
    assert best([(1.0, [(0.6, 10), (0.4, 60)])]) == (math.log(0.4) / 61, [(0, 1), (0, 5)])


def shares(weights):
    return [weight / sum(weights) for weight in weights]


WEIGHTS = st.lists(st.floats(-8, 0).map(math.exp), min_size=1, max_size=4).map(shares)


@given(WEIGHTS, st.data(), st.sampled_from([0.0, 0.6, 1.0]))
def test_pruning_keeps_the_best_score_of_meanings_under_128_tokens(priors, data, penalty):
    question = [
        (prior, [(p, data.draw(st.integers(1, 127))) for p in data.draw(WEIGHTS)])
        for prior in priors
    ]
    scores = (math.log(a * b) / (n + 1) ** penalty for a, own in question for b, n in own)
    assert best(question, penalty)[0] == pytest.approx(max(scores))


def test_a_parser_answers_as_its_whole_beam_does(version_1_run):
    parser, records = Parser.load(version_1_run), RunFolder(version_1_run).read("tagged/test.jsonl")
    questions = [" ".join(r["words"][cut:]) + " Oslo" for r in records[:20] for cut in (0, 2)]
    ranker = parser.ranker
    whole = [ranker.best(ranker.unranked(beams), 1) for beams in parser.candidates(questions)]
    pruned = parser.parse(questions)
    assert [parse.meaning for parse in pruned] == [parse.meaning for parse in whole]
    assert [parse.score for parse in pruned] == pytest.approx([p.score for p in whole], abs=1e-5)
