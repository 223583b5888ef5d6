import asyncio
import threading

import pytest

from semtag_jax import Parse, Parser
from semtag_jax.serving.batching import LONG_QUESTION, Batcher

LONG = "x" * (LONG_QUESTION + 1)


@pytest.fixture
def turns(parser, monkeypatch):
    """Returns the questions of each search, when requests arrive during the first one's first."""
    searches, started, release = [], threading.Event(), threading.Event()

    def echo(_, questions, tables, n_best):
        searches.append(questions)
        started.set()
        release.wait()
        return list(map(Parse, questions))

    async def crowd(first, *others):
        batcher = Batcher(parser.with_settings({"decode.batch_size": 2}))
        tasks = [asyncio.create_task(batcher.parse(first, None, 1))]
        await asyncio.to_thread(started.wait)
        tasks += [asyncio.create_task(batcher.parse(questions, None, 1)) for questions in others]
        await asyncio.sleep(0)
        release.set()
        replies = await asyncio.gather(*tasks)
        assert [[parse.meaning for parse in parses] for parses in replies] == [first, *others]
        return searches

    monkeypatch.setattr(Parser, "parse", echo)
    return lambda *requests: asyncio.run(crowd(*requests))


def test_a_short_question_passes_long_requests_after_one_of_their_questions(turns):
    searches = turns([LONG] * 24, [LONG] * 24, [LONG], ["short"])
    assert searches[:2] == [[LONG], ["short"]]
    assert set(map(len, searches)) == {1}


def test_a_request_of_many_questions_lets_another_into_its_next_batch(turns):
    assert turns(list("abcdef"), ["z"]) == [["a", "b"], ["z", "c"], ["d", "e"], ["f"]]


def test_short_requests_do_not_starve_a_long_one(turns):
    searches = turns([LONG] * 3, *[["short"]] * 8)
    assert [LONG in questions for questions in searches[:5]] == [True, False, True, False, True]


def test_a_request_keeps_its_order_whatever_the_lengths(turns):
    assert turns(["a", LONG, "b", "c"], []) == [["a"], [LONG], ["b", "c"]]
