"""A synthetic corpus of flight questions, drawn from a small grammar. It needs no download."""

import dataclasses
import functools
import random
import re

from data_pipeline import DataSettings
from data_pipeline.corpora import splits
from data_pipeline.corpora.corpus import Contents, Corpus
from data_pipeline.example import Example
from data_pipeline.formalisms import LambdaCalculus, tree

FORMALISM = LambdaCalculus()

_NAMES = {
    "ci": (
        *("Boston", "Denver", "Lisbon", "Nairobi", "Oslo", "Lima", "Seoul", "Toronto"),
        *("Dublin", "Cairo", "New York", "San Diego", "Cape Town", "Buenos Aires"),
    ),
    "da": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "al": ("Bluejay Air", "Northwind", "Petrel Airways", "Skylark", "Tern Express"),
    "pd": ("morning", "afternoon", "evening"),
    "me": ("breakfast", "lunch", "dinner"),
}


@dataclasses.dataclass(frozen=True)
class _Constraint:
    """A predicate, how often it is used, the type of its entity, and the ways to say it."""

    predicate: str
    chance: float
    kind: str
    phrases: tuple[str, ...]


# These come before the noun, and the rest after it.
_ADJECTIVES = (
    _Constraint("nonstop", 0.2, "", ("nonstop", "direct")),
    _Constraint("round_trip", 0.15, "", ("round trip", "return")),
    _Constraint("refundable", 0.1, "", ("refundable", "flexible")),
)
_MODIFIERS = (
    _Constraint("from", 0.8, "ci", ("from {}", "leaving {}", "out of {}")),
    _Constraint("to", 0.8, "ci", ("to {}", "arriving in {}", "bound for {}")),
    _Constraint("stop", 0.15, "ci", ("via {}", "with a stop in {}")),
    _Constraint("airline", 0.25, "al", ("on {}", "operated by {}")),
    _Constraint("day", 0.35, "da", ("on {}", "next {}", "this {}")),
    _Constraint("during_day", 0.2, "pd", ("in the {}", "during the {}")),
    _Constraint("meal", 0.1, "me", ("serving {}", "with {} on board")),
)
_LIST = "( lambda $0 e {} )"
_QUESTIONS = (
    (_LIST, ("show me {} flights {}", "list the {} flights {}", "are there any {} flights {}?")),
    (_LIST, ("I need {} flights {}", "{} flights {}", "find {} flights {}, please")),
    ("( count $0 {} )", ("how many {} flights are there {}?", "count the {} flights {}")),
    (
        "( argmin $0 {} ( fare $0 ) )",
        ("what is the cheapest {} flight {}?", "cheapest {} flight {}"),
    ),
    (
        "( argmin $0 {} ( departure_time $0 ) )",
        ("what is the earliest {} flight {}?", "first {} flight {}"),
    ),
    (
        "( argmax $0 {} ( departure_time $0 ) )",
        ("what is the latest {} flight {}?", "last {} flight {}"),
    ),
    (
        "( lambda $0 e ( exists $1 {} ) )",
        ("how much are {} flights {}?", "what are the fares of {} flights {}?"),
    ),
)


def generate(count: int, seed: int = 0) -> list[Example]:
    """Returns `count` pairs. Conjuncts have a fixed order, whatever the order of their phrases."""
    generator = random.Random(seed)
    return [_pair(generator) for _ in range(count)]


class _Demo(Corpus):
    def read(self, settings: DataSettings) -> Contents:
        pairs = generate(settings.demo_size)
        sides = splits.split(pairs, settings.split, settings.split_seed, FORMALISM.tokenize)
        return Contents(sides, FORMALISM)


DEMO = _Demo(name="demo", description="Synthetic flight questions")


def _pair(generator: random.Random) -> Example:
    frame, wordings = generator.choice(_QUESTIONS)
    asks_fare = "exists" in frame
    variable = "$1" if asks_fare else "$0"
    unused = {kind: generator.sample(names, len(names)) for kind, names in _NAMES.items()}
    conjuncts = [f"( flight {variable} )"]

    def say(constraints: tuple[_Constraint, ...]) -> str:
        phrases = []
        for constraint in constraints:
            if generator.random() < constraint.chance:
                name = unused[constraint.kind].pop() if constraint.kind else ""
                constant = f"{name.lower().replace(' ', '_')}:{constraint.kind} " if name else ""
                conjuncts.append(f"( {constraint.predicate} {variable} {constant})")
                phrases.append(generator.choice(constraint.phrases).format(name))
        if generator.random() < 0.3:
            generator.shuffle(phrases)
        return " ".join(phrases)

    words = generator.choice(wordings).format(say(_ADJECTIVES), say(_MODIFIERS)).split()
    utterance = " ".join(words).replace(" ?", "?").replace(" ,", ",")
    if asks_fare:
        conjuncts.append("( = ( fare $1 ) $0 )")
    body = f"( and {' '.join(conjuncts)} )" if len(conjuncts) > 1 else conjuncts[0]
    meaning = frame.format(body)
    template = _template(re.sub(r"\S+:", "name:", meaning))
    return Example(utterance[0].upper() + utterance[1:], meaning, template=template)


@functools.cache
def _template(meaning: str) -> str:
    return tree.template(FORMALISM.parse(meaning))
