"""Times what 10,000 current names add to a question: `of`, then `find`, then `resolve`.

python benchmarks/names.py [--names=10000] [--record=FILE]

No question is asked twice. "decoded" passes new copies of the names each time, as a server does.
A question's time is that of the processor, so that other work on the machine counts for little.
"""

import functools
import json
import pathlib
import random
import statistics
import sys
import time
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import recording
from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames

QUESTIONS = 500
SYLLABLES = [onset + vowel for onset in "bcdfghjklmnprstvw" for vowel in ("a", "e", "io", "un")]
PLACES = ("kitchen", "garage", "bedroom", "living room", "office", "porch", "hall", "nursery")
DEVICES = ("light", "lamp", "fan", "door", "heater", "blind", "speaker", "camera")


def made_up_names(kind: str, count: int, rng: random.Random) -> list[str]:
    """Returns contacts, which share few words, or devices, which share nearly all of theirs."""

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()

    if kind == "contacts":
        return [f"{word()} {word()}" for _ in range(count)]
    return [f"{rng.choice(PLACES)} {rng.choice(DEVICES)} {number}" for number in range(count)]


def way_to_say(name: str, rng: random.Random) -> str:
    """Returns a name as it is, with a letter lost, without its last word, or with one more."""
    return rng.choice([name, name[:2] + name[3:], name.rpartition(" ")[0], f"spare {name}"])


def milliseconds_to_ask(values: dict[str, Any], pieces: list[str], said: str) -> float:
    start = time.thread_time()
    names = CurrentNames.of(values)
    names.find("tool", "name", pieces)
    names.resolve("tool", "name", said)
    return 1000 * (time.thread_time() - start)


def main() -> None:
    parser = recording.arguments(__doc__)
    parser.add_argument("--names", type=int, default=10_000)
    options = parser.parse_args()
    rng, figures = random.Random(0), {}
    for kind in ("contacts", "devices"):
        values = {"tool.name": made_up_names(kind, options.names, rng)}
        indexing = recording.seconds(functools.partial(CurrentNames.of, values))
        figures[f"{kind}_indexing_ms"] = 1000 * indexing
        for passing in ("same", "decoded"):
            times = []
            for name in rng.sample(values["tool.name"], min(QUESTIONS, options.names)):
                said = way_to_say(name, rng)
                pieces = text.pieces(f"could you please check on {said} before dinner this evening")
                passed = values if passing == "same" else json.loads(json.dumps(values))
                times.append(milliseconds_to_ask(passed, pieces, said))
            figures[f"{kind}_{passing}_median_ms"] = statistics.median(times)
            figures[f"{kind}_{passing}_p95_ms"] = statistics.quantiles(times, n=20)[-1]
    recording.finish(options, figures, {"names": options.names})


if __name__ == "__main__":
    main()
