"""Scores mentions by their words and context, with weights fitted to the training pairs."""

import collections
import functools
import itertools
import math
import random
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from data_pipeline.entities import lattice, phrases, rules
from data_pipeline.entities.lattice import Constant, NameMention, Scores
from data_pipeline.entities.pointing import CONTENT, SpanFinder
from data_pipeline.text import Extent

Described = dict[NameMention, list[str]]

_WINDOW = 4
_EPOCHS = 3
_LEARNING_RATE = 0.5
_LEAST_GRADIENT = 0.01  # Skipping smaller ones keeps the weights few and the fitting quick.
_MARKS = 3  # A feature that is repeated learns faster.
_DIGIT = re.compile(r"\d")
# Before any training, a span is likelier if it takes in all of a run of content words and no more.
_FIRST_WEIGHTS = {
    "span": -1.0,
    "has content": 1.0,
    "has carrier": -0.5,
    "cuts content": -2.0,
    "lacks capitals": -2.0,
    "mixes cases": -8.0,
}


def features(
    words: Sequence[str], mentions: Sequence[NameMention], pointer: SpanFinder
) -> Described:
    """Returns the names of each mention's features. Saved weights depend on these names."""
    keys = [phrases.word_key(word) for word in words]
    shapes = [_DIGIT.sub("0", key) for key in keys]
    ending, starting = collections.defaultdict(set), collections.defaultdict(set)
    for mention in mentions:
        if not rules.are_guesses(mention.sources):
            starting[mention.span[0]].add(mention.constant.kind)
            ending[mention.span[1]].add(mention.constant.kind)

    @functools.cache
    def setting(start: int, end: int) -> tuple[str, list[str], list[str]]:
        """Returns a span's phrase, the words near it, and the names that its kinds share."""
        phrase = " ".join(filter(None, keys[start:end]))
        left = [*filter(None, reversed(shapes[:start])), "^", "^"][:_WINDOW]
        right = [*filter(None, shapes[end:]), "$", "$"][:_WINDOW]
        context = [
            f"<{left[0]}",
            f">{right[0]}",
            f"<{left[1]} {left[0]}",
            f">{right[0]} {right[1]}",
            f"#{' '.join(shapes[start:end])}",
            *(f"~{word}" for word in left[1:] + right[1:]),
            *(f"after {other}" for other in sorted(ending[start])),
            *(f"before {other}" for other in sorted(starting[end])),
        ]
        return phrase, [shapes[start], *left, *right], context

    def describe(mention: NameMention) -> list[str]:
        span, (kind, token), sources = mention
        phrase, near, context = setting(*span)
        # A guess must earn its own trust in a context, not borrow that of known names.
        label = f"{kind}?" if rules.are_guesses(mention.sources) else kind
        # Only the context tells whether a role wants cents or dollars.
        label += "".join(sorted(source.partition(rules.CONVERTED)[2] for source in sources))
        names = [f"={phrase}", f"{kind}|={phrase}|{token}", *sources]
        names += [f"{label}|{name}" for name in (*sources, *context)]
        for source in sources:
            if source.startswith("perhaps"):
                names += [f"{source}|~{word}" for word in near]
                names.append(f"{source}|{token}")
        return names

    places = pointer.shapes(words) if pointer.openings else []
    described = {}
    for mention in mentions:
        named = tuple(s for s in mention.sources if s not in (rules.SPAN, rules.SPAN_WITH_MARKS))
        described[mention] = describe(NameMention(*mention[:2], named)) if named else []
        # A known name is weighed as such, but known free text may be the start of a longer one.
        is_text = rules.SPAN in mention.sources and mention.constant.kind in pointer.free_kinds
        if (is_text or rules.are_guesses(mention.sources)) and mention.span[1] < len(places) - 1:
            described[mention] += _of_a_span(mention, words, places)
            has_capitals = mention.constant.kind in pointer.capitalised_kinds
            described[mention] += _of_its_ends(mention.span, words, places, has_capitals)
    return described


def forgetting(weights: Mapping[str, float], senses: Iterable[tuple[str, str]]) -> dict[str, float]:
    """Returns the weights without the features that quote some (phrase key, token) pairs."""
    quoted = set()
    for key, token in senses:
        quoted |= {f"={key}", f"#{_DIGIT.sub('0', key)}", token}
    return {name: w for name, w in weights.items() if quoted.isdisjoint(name.split("|", 2))}


def _of_its_ends(
    span: Extent, words: Sequence[str], places: Sequence[str], has_capitals: bool
) -> list[str]:
    """Where a kind's names have capitals, a word without one is no part of a name."""
    start, end = span
    beside = [words[i] for i in (start - 1, end) if places[i + 1] == CONTENT]
    names = ["cuts content" for word in beside if not (has_capitals and word.islower())]
    if has_capitals and (words[start].islower() or words[end - 1].islower()):
        names.append("lacks capitals")
        if any(word[0].isupper() for word in words[start:end]):
            names.append("mixes cases")
    return names


def _of_a_span(mention: NameMention, words: Sequence[str], places: Sequence[str]) -> list[str]:
    """These never name a word of a value, so they hold for values that training lacks."""
    (start, end), (kind, _), sources = mention
    left, inside, right = places[start::-1], places[start + 1 : end + 1], places[end + 1 :]
    capitals = "".join("X" if words[i][0].isupper() else "x" for i in (start, end - 1))
    around = [
        *sources,
        f"<{left[0]}",
        f">{right[0]}",
        f"<{' '.join(left[:2])}",
        f">{' '.join(right[:2])}",
        f"<{left[0]} >{right[0]}",
    ]
    of_kind = [
        *around,
        f"[{inside[0]}",
        f"]{inside[-1]}",
        f"case {capitals if start else '^'}",
        f"length {min(end - start, 4)}",
        *(f"in {word}" for word in dict.fromkeys(inside)),
        *(f"~<{word}" for word in dict.fromkeys(left[1:]) if word != CONTENT),
        *(f"~>{word}" for word in dict.fromkeys(right[1:]) if word != CONTENT),
    ]
    return [
        "span",
        *("has content" if word == CONTENT else "has carrier" for word in inside),
        *(f"{kind}*|{name}" for name in of_kind),
        *(f"*|{name}" for name in around),
    ]


def made_up(described: Described) -> Described:
    """Marks the guesses of an invented lesson, so that the mark takes up their greater share."""
    guesses = (mention for mention in described if rules.are_guesses(mention.sources))
    return described | {m: described[m] + [f"{m.constant.kind} made up"] * _MARKS for m in guesses}


def prior(mention: NameMention) -> float:
    """Before any training, a match is likely an entity, and one long match beats two short ones."""
    start, end = mention.span
    if not rules.are_guesses(mention.sources):
        return 3.0 * (end - start) - 1.0
    return end - start if rules.CAPITALISED_NAME in mention.sources else -2.0


def score(described: Described, weights: Mapping[str, float]) -> Scores:
    """Returns each mention's log odds against leaving its words alone."""
    return {
        mention: prior(mention) + sum(map(weights.get, names, itertools.repeat(0.0)))
        for mention, names in described.items()
    }


def fit(examples: Sequence[tuple[Described, Collection[Constant]]]) -> dict[str, float]:
    """Maximises, by AdaGrad, the probability of each example's best path to its gold constants."""
    weights: dict[str, float] = collections.defaultdict(float, _FIRST_WEIGHTS)
    squares: dict[str, float] = collections.defaultdict(lambda: 0.5)
    shuffler = random.Random(0)
    for _ in range(_EPOCHS):
        for described, gold in shuffler.sample(examples, len(examples)):
            scores = score(described, weights)
            path = lattice.align(scores, gold)
            for mention, probability in lattice.marginals(scores).items():
                gradient = (mention in path) - probability
                if abs(gradient) > _LEAST_GRADIENT:
                    for name in described[mention]:
                        squares[name] += gradient**2
                        weights[name] += _LEARNING_RATE * gradient / math.sqrt(squares[name])
    return {name: rounded for name, weight in weights.items() if (rounded := round(weight, 2))}
