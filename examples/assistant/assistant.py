"""A made-up library's assistant. A language model wrote its tools and its pairs.

Train it, and then give it requests:

semtag --config=custom --config.data.path=examples/assistant/pairs.jsonl \
    --config.data.tools=examples/assistant/tools.json --workdir=runs/assistant
python examples/assistant/assistant.py runs/assistant "book the Attic tomorrow at 3"
"""

import json
import pathlib
import sys
from collections.abc import Callable

from semtag_jax import Parser


def book_room(room: str, day: str, time: str, minutes: int = 60) -> str:
    return f"{room} is yours on {day} at {time}, for {minutes} minutes."


def reserve_title(title: str, edition: str = "any edition") -> str:
    return f"{title} is reserved ({edition})."


def print_copies(copies: int, colour: bool = False) -> str:
    return f"Printing {copies} in {'colour' if colour else 'black and white'}."


def follow_genres(genres: list[str]) -> str:
    return f"You now follow {', '.join(genres)}."


def get_hours(day: str) -> str:
    return f"On {day} we are open from 9:00 to 20:00."


TOOLS: dict[str, Callable[..., str]] = {
    "book_room": book_room,
    "reserve_title": reserve_title,
    "print_copies": print_copies,
    "follow_genres": follow_genres,
    "get_hours": get_hours,
}


def reply(parser: Parser, request: str) -> str:
    """Makes the calls that a request asks for, or says why there are none."""
    rooms = json.loads(pathlib.Path(__file__).with_name("values.json").read_bytes())
    (parse,) = parser.parse([request], values=rooms)
    if parse.missing:
        return f"Please say that again with: {', '.join(parse.missing)}."
    if parse.error:
        return f"I cannot do that: {parse.error}"
    calls = parse.data if isinstance(parse.data, list) else [parse.data]
    return " ".join(TOOLS[call["name"]](**call["arguments"]) for call in calls)


if __name__ == "__main__":
    workdir, *requests = sys.argv[1:]
    trained = Parser.load(workdir)
    for request in requests:
        print(reply(trained, request))
