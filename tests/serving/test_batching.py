import asyncio
import threading

import pytest

from semtag_jax import Parse, Parser
from semtag_jax.serving.batching import LONG_QUESTION, Batcher

LONG = "x" * (LONG_QUESTION + 1)


@pytest.fixture
def turns(parser, monkeypatch):
    """Returns the questions of each search, when the other requests arrive during the first."""
    searches, started, release = [], threading.Event(), threading.Event()

    def echo(_, questions, tables, **options):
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


def test_a_short_question_is_answered_while_a_long_one_is_searched(parser, monkeypatch):
    started, release = threading.Event(), threading.Event()

    def echo(_, questions, tables, **options):
        if LONG in questions:
            started.set()
            assert release.wait(60)
        return list(map(Parse, questions))

    async def both():
        batcher = Batcher(parser)
        slow = asyncio.create_task(batcher.parse(mixed, None, 1))
        await asyncio.to_thread(started.wait)
        assert await batcher.parse(["short"], None, 1) == [Parse("short")]
        release.set()
        return await slow

    mixed = ["a", LONG, "b", LONG + "y", "c"]
    monkeypatch.setattr(Parser, "parse", echo)
    assert [parse.meaning for parse in asyncio.run(both())] == mixed


def test_one_long_question_passes_a_request_of_many(turns):
    other = LONG + "y"
    assert turns([LONG] * 3, [other], []) == [[LONG], [other], [LONG], [LONG]]


def test_a_request_of_many_questions_lets_another_into_its_next_batch(turns):
    assert turns(list("abcdef"), ["z"]) == [["a", "b"], ["z", "c"], ["d", "e"], ["f"]]


def test_small_requests_do_not_starve_a_large_one(turns):
    searches = turns(["large"] * 6, *[["s"]] * 8)
    assert ["large" in questions for questions in searches[:5]] == [True, False, True, False, True]
