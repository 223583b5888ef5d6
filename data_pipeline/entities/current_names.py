"""The names that exist when a question is asked, and the runs of words that say them.

An application passes them as `values`, with no retraining:

    {"set_light.device": ["kitchen light", "porch light"],    for one argument of one tool
     "contact": {"my boss": "Ben Okafor"}}                    for every tool, with a synonym

Names are compared word by word, so that a long shared word cannot hide a short one that differs:
"kitchn light" is near "kitchen light", and "room 12" is not near "room 13".
"""

import collections
import dataclasses
import functools
import itertools
import math
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from data_pipeline import text
from data_pipeline.errors import InputError
from data_pipeline.text import Extent
from data_pipeline.values import spelling

MOST_NAMES = 100_000
MOST_CHARACTERS = 200

_APOSTROPHES = frozenset("'’‘`´ʼ")
_IGNORED_MARKS = _APOSTROPHES | frozenset('-‐‑–—_.,:;!?"“”()[]/')
_ACCENTS = re.compile("[\u0300-\u036f]")
# These letters do not come apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "ʼ": ""})
# What a plural, or a number in words, costs beside a typo.
_VARIANT_COST = 0.5
_MOST_COST = 3
PART_SIMILARITY = 0.8
# A name is looked for with this many of the request's words closed up: "bed room", "Leo 's".
_MOST_WORDS_JOINED = 3

# The phrases of one key, and their values if they are synonyms.
_Listing = tuple[tuple[str, ...], tuple[str, ...]]


class NameMatch(NamedTuple):
    """A listed name that some pieces say.

    Attributes:
        span: The positions of the `text.pieces`.
        value: The name as it is listed. For a synonym, it is the name that the synonym stands for.
        similarity: 1 if only case, accents, punctuation and spacing differ. It is less for a near
            spelling, and at most 0.8 for a part of a name.
    """

    span: Extent
    value: str
    similarity: float


@dataclasses.dataclass(frozen=True)
class CurrentNames:
    """The `values` of a question, indexed. It never changes, so threads can share it.

    >>> names = CurrentNames.of({"device": ["kitchen light", "garage door"]})
    >>> [match.value for match in names.find("dim", "device", text.pieces("dim kitchn lights"))]
    ['kitchen light']
    >>> names.resolve("dim", "device", "garage light")
    []
    """

    _indexes: Mapping[str, "_NameIndex"]

    @classmethod
    def of(cls, values: Mapping[str, Any] | None) -> "CurrentNames":
        """Checks and indexes `values`. Content that was passed recently is not indexed again.

        Raises:
            InputError: If a key or an entry is malformed, a name has more than `MOST_CHARACTERS`,
                or all keys together have more than `MOST_NAMES` entries.
        """
        if values is None:
            return cls({})
        if not isinstance(values, Mapping):
            raise InputError(
                f'`values` must be an object such as {{"tool.argument": ["name"]}}, '
                f"not {reprlib.repr(values)}."
            )
        listings = tuple((key, _listing(key, names)) for key, names in values.items())
        if (count := sum(len(phrases) for _, (phrases, _) in listings)) > MOST_NAMES:
            raise InputError(f"`values` has {count:,} names, and may have at most {MOST_NAMES:,}.")
        return _indexed(listings)

    def __bool__(self) -> bool:
        return bool(self._indexes)

    @property
    def keys(self) -> tuple[str, ...]:
        """The keys of `values`, as they were given."""
        return tuple(self._indexes)

    def key(self, tool: str, argument: str) -> str | None:
        """Returns the key that applies to an argument. One that names the tool wins.

        >>> CurrentNames.of({"to.city": [], "trips.book.to.city": []}).key("trips.book", "to/city")
        'trips.book.to.city'
        """
        dotted = argument.replace("/", ".")
        keys = (f"{tool}.{argument}", f"{tool}.{dotted}", argument, dotted)
        return next((key for key in keys if key in self._indexes), None)

    def has(self, tool: str, argument: str, value: str) -> bool:
        """Returns whether a value is listed exactly. The phrase of a synonym is not a value."""
        key = self.key(tool, argument)
        return key is not None and value in self._indexes[key].values

    def find(self, tool: str, argument: str, pieces: Sequence[str]) -> list[NameMatch]:
        """Returns every run of pieces that says a whole name, exactly or nearly.

        Runs may overlap. One run has several matches only if their values tie.
        """
        key = self.key(tool, argument)
        if key is None:
            return []
        spans, words = _words(pieces)
        index = self._indexes[key]
        matches = [
            NameMatch((spans[start][0], spans[end - 1][1]), value, similarity)
            for (start, end), values in sorted(index.runs(words).items())
            if pieces[spans[start][0]] not in _APOSTROPHES
            for value, similarity in _best(values)
        ]
        exact_starts = {(match.span[0], match.value) for match in matches if match.similarity == 1}
        # Beside "kitchen light", the "kitchen light's" of the same words adds nothing.
        return [m for m in matches if m.similarity == 1 or (m.span[0], m.value) not in exact_starts]

    def resolve(self, tool: str, argument: str, said: str) -> list[NameMatch]:
        """Returns the best names for a whole text, which may also be a part of a name.

        There are several only if they tie. Each span covers all the pieces of the text.

        >>> names = CurrentNames.of({"contact": ["Ben Okafor", "Ana Ruiz", "Ana Li"]})
        >>> [[m.value for m in names.resolve("call", "contact", said)] for said in ("ben", "Ana")]
        [['Ben Okafor'], ['Ana Li', 'Ana Ruiz']]
        """
        key = self.key(tool, argument)
        if key is None or len(said) > 2 * MOST_CHARACTERS:
            return []
        index, pieces = self._indexes[key], text.pieces(said)
        _, words = _words(pieces)
        name = spelling.as_a_name(words)
        values = index.whole(words)
        if not values and name != words:
            values = {value: min(score, 0.99) for value, score in index.whole(name).items()}
        values = values or index.containing(name)
        span = (0, len(pieces))
        return [NameMatch(span, value, similarity) for value, similarity in _best(values)]


def spans_saying(name: str, pieces: Sequence[str]) -> list[Extent]:
    """Returns each run of pieces that says one name, exactly or nearly.

    >>> spans_saying("mocha", text.pieces("3 mochas"))
    [(1, 2)]
    """
    if not name.strip() or len(name) > MOST_CHARACTERS:
        return []
    names = CurrentNames({"": _NameIndex([name], [name])})
    return [match.span for match in names.find("", "", pieces)]


class _Spelling(NamedTuple):
    """A way to read a request's words up to `end` as a word of the names.

    Attributes:
        needs_neighbour: Whether it is too far from what was said to be a name by itself.
    """

    end: int
    word: str
    cost: float = 0
    needs_neighbour: bool = False


class _NameIndex:
    """The phrases of one key, by their closed-up spelling and by each of their words."""

    def __init__(self, phrases: Sequence[str], values: Sequence[str]) -> None:
        self.values = frozenset(values)
        self._values_by_spelling: dict[str, list[str]] = {}
        self._beginnings: set[str] = set()
        self._entries_by_word: dict[str, set[tuple[tuple[str, ...], str]]] = {}
        self._common_nouns: set[str] = set()
        self._owners: set[str] = set()  # The "mia" of "Mia's lamp", which may lose its "s".
        entries = [*zip(phrases, values, strict=True), *zip(values, values, strict=True)]
        for phrase, value in dict.fromkeys(entries):
            self._add(phrase, value)
        self._longest = max(map(len, self._values_by_spelling), default=0)
        # A typo keeps the first letter and nearly the length, so few words need comparing.
        neighbours = collections.defaultdict(list)
        for word in filter(str.isalpha, self._entries_by_word):
            typos = spelling.most_typos(word)
            for length in range(len(word) - typos, len(word) + typos + 1):
                neighbours[word[0], length].append(word)
        self._words_by_shape = dict(neighbours)

    def runs(self, words: Sequence[str]) -> dict[Extent, dict[str, float]]:
        """Returns the values that each run of words may say, with their similarities."""
        spellings = [self._spellings(words, start) for start in range(len(words))]
        runs: dict[Extent, dict[str, float]] = {}
        for start in range(len(words)):
            readings = [*self._exact(words, start), *self._near(spellings, start)]
            for end, closed_up, cost in readings:
                values = runs.setdefault((start, end), {})
                similarity = _similarity(words[start:end], cost)
                for value in self._values_by_spelling[closed_up]:
                    values[value] = max(similarity, values.get(value, 0))
        return runs

    def whole(self, words: Sequence[str]) -> dict[str, float]:
        """Returns the values that all the words together may say."""
        return self.runs(words).get((0, len(words)), {})

    def containing(self, words: Sequence[str]) -> dict[str, float]:
        """Returns the values whose phrases have all the words, in their order."""
        words = [part for word in words for part in self._uncompounded(word)]
        choices: list[dict[str, float]] = []
        start = 0
        while start < len(words):
            spellings = [
                option
                for option in self._spellings(words, start)
                if option.word in self._entries_by_word
                if len(words) > 1 or not option.needs_neighbour
            ]
            if not spellings:
                return {}
            start = max(option.end for option in spellings)
            choices.append({s.word: s.cost for s in reversed(spellings) if s.end == start})
        if not choices:
            return {}
        holders = [set().union(*map(self._entries_by_word.__getitem__, costs)) for costs in choices]
        costs: dict[str, float] = {}
        for name, value in set.intersection(*holders):
            cost = _cost_in_order(choices, name)
            if cost <= costs.get(value, _MOST_COST):
                costs[value] = cost
        similarities = {cost: _similarity(words, cost) for cost in set(costs.values())}
        return {value: PART_SIMILARITY * similarities[cost] for value, cost in costs.items()}

    def _add(self, phrase: str, value: str) -> None:
        _, words = _words(text.pieces(phrase))
        closed_up = ""
        for word in words:
            self._beginnings.add(closed_up)
            closed_up = _closed_up(closed_up, word)
            self._entries_by_word.setdefault(word, set()).add((tuple(words), value))
        self._values_by_spelling.setdefault(closed_up, []).append(value)
        self._owners.update(word for word, after in itertools.pairwise(words) if after == "s")
        if phrase.islower():
            self._common_nouns.update(words)

    def _exact(self, words: Sequence[str], start: int) -> Iterator[tuple[int, str, float]]:
        """Yields (end, closed-up name, 0) for each name that starts here, however it is spaced."""
        closed_up = ""
        for end in range(start + 1, len(words) + 1):
            closed_up = _closed_up(closed_up, words[end - 1])
            if len(closed_up) > self._longest:
                return
            if closed_up in self._values_by_spelling:
                yield end, closed_up, 0

    def _near(
        self, spellings: Sequence[Sequence[_Spelling]], start: int
    ) -> Iterator[tuple[int, str, float]]:
        """Yields (end, closed-up name, cost), by extending only what some name begins with."""
        costs: dict[tuple[int, str], float] = {(start, ""): 0}
        pending = [(start, "")]
        while pending:
            position, beginning = pending.pop()
            for option in spellings[position] if position < len(spellings) else ():
                closed_up = _closed_up(beginning, option.word)
                cost = costs[position, beginning] + option.cost
                if cost > _MOST_COST:
                    continue
                is_confirmed = bool(beginning) or not option.needs_neighbour
                if cost and is_confirmed and closed_up in self._values_by_spelling:
                    yield option.end, closed_up, cost
                state = option.end, closed_up
                if closed_up in self._beginnings and cost < costs.get(state, math.inf):
                    costs[state] = cost
                    pending.append(state)

    def _spellings(self, words: Sequence[str], start: int) -> list[_Spelling]:
        """Returns how the words from `start` on may be read as one word, the cheapest first."""
        word, known = words[start], self._entries_by_word
        spellings = [_Spelling(start + 1, word)]
        for end in range(start + 2, min(start + _MOST_WORDS_JOINED, len(words)) + 1):
            if (joined := functools.reduce(_closed_up, words[start:end])) in known:
                spellings.append(_Spelling(end, joined))
        for end, numeral in spelling.other_numerals(words, start):
            spellings.append(_Spelling(end, numeral, _VARIANT_COST))
        for other in filter(known.__contains__, spelling.other_numbers(word)):
            # "Williams" is no plural of "William".
            is_proper = other not in self._common_nouns
            spellings.append(_Spelling(start + 1, other, _VARIANT_COST, is_proper))
        if word in self._owners:
            spellings.append(_Spelling(start + 1, f"{word}s", _VARIANT_COST, needs_neighbour=True))
        if word in known or len(word) < 3:  # A word of one name is no typo for another's.
            return spellings
        candidates = self._words_by_shape.get((word[0], len(word)), ())
        for listed, distance, _ in process.extract(
            word,
            candidates,
            scorer=OSA.distance,
            score_cutoff=spelling.most_typos(word),
            limit=None,
        ):
            if spelling.is_typo(word, listed, is_alone=False):
                needs_neighbour = not spelling.is_typo(word, listed, is_alone=True)
                spellings.append(_Spelling(start + 1, listed, distance, needs_neighbour))
        return spellings

    def _uncompounded(self, word: str) -> tuple[str, ...]:
        """Returns "living" and "room" for "livingroom", if only those are words of the names."""
        known = self._entries_by_word
        if word in known or not word.isalpha():
            return (word,)
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        return next((pair for pair in halves if pair[0] in known and pair[1] in known), (word,))


@functools.lru_cache(maxsize=8)
def _indexed(listings: tuple[tuple[str, _Listing], ...]) -> CurrentNames:
    return CurrentNames({key: _index(key, listing) for key, listing in listings})


@functools.lru_cache(maxsize=32)
def _index(key: str, listing: _Listing) -> _NameIndex:
    """Indexes one key, so that a change to one list leaves the others' indexes as they are."""
    phrases, values = listing
    for name in (*phrases, *values):
        if not name.strip() or len(name) > MOST_CHARACTERS:
            raise InputError(
                f"`values[{key!r}]` has {reprlib.repr(name)}. "
                f"A name must have from 1 to {MOST_CHARACTERS} characters, and not only spaces."
            )
    return _NameIndex(phrases, values or phrases)


def _listing(key: object, names: object) -> _Listing:
    """Copies the names of one key. A plain list has no values, since its phrases are its values."""
    if not isinstance(key, str) or not key.strip():
        raise InputError(f'`values` has the key {key!r}. Write "tool.argument" or "argument".')
    if isinstance(names, Mapping):
        return _texts(key, names.keys()), _texts(key, names.values())
    if isinstance(names, list | tuple | set | frozenset):
        return _texts(key, names), ()
    raise InputError(
        f"`values[{key!r}]` must be a list of names, or an object from phrases to names, "
        f"not {reprlib.repr(names)}."
    )


def _texts(key: str, entries: Iterable[Any]) -> tuple[str, ...]:
    names = tuple(entries)
    types = set(map(type, names))
    if types <= {str}:
        return names
    if not types <= {str, int}:
        for name in names:
            is_number = type(name) is int or (isinstance(name, float) and math.isfinite(name))
            if not is_number and not isinstance(name, str):
                raise InputError(
                    f"`values[{key!r}]` has {reprlib.repr(name)}, which is no string or number."
                )
    return tuple(map(str, names))


def _words(pieces: Sequence[str]) -> tuple[list[Extent], list[str]]:
    """Returns the folded words, and the pieces of each. Punctuation is left out.

    "O'Neill", "2.5" and "-4" are one word each, but the "s" of "Ben's" is a word of its own.
    """
    spans: list[Extent] = []
    words: list[str] = []
    for position, piece in enumerate(pieces):
        word = _folded(piece)
        if not word:
            continue
        start = position
        mark = pieces[position - 1] if position and not piece[0].isspace() else ""
        follows_word = bool(spans) and spans[-1][1] == position - 1
        if mark in _APOSTROPHES and follows_word:
            if word == "s":
                start = position - 1
            else:
                start, word = spans.pop()[0], words.pop() + word
        elif word.isdigit() and mark == "." and follows_word and words[-1].isdigit():
            start, word = spans.pop()[0], f"{words.pop()}.{word}"
        elif word.isdigit() and (mark == " -" or (mark == "-" and position == 1)):
            start, word = position - 1, f"-{word}"
        spans.append((start, position + 1))
        words.append(word)
    return spans, words


@functools.lru_cache(maxsize=1 << 14)
def _folded(piece: str) -> str:
    word = piece.strip()
    if word in _IGNORED_MARKS:
        return ""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return plain.translate(_PLAIN_LETTERS)


def _closed_up(beginning: str, word: str) -> str:
    """Joins words without a space, except between numbers: "1 12" is not "11 2"."""
    if beginning[-1:].isdigit() and word[0].isdigit():
        return f"{beginning} {word}"
    return beginning + word


def _similarity(words: Sequence[str], cost: float) -> float:
    length = sum(map(len, words))
    return length / (length + cost)


def _cost_in_order(choices: Sequence[Mapping[str, float]], name: Sequence[str]) -> float:
    """Returns the cost of finding one word of each choice in a name, from left to right."""
    found, total = 0, 0.0
    for word in name:
        if word in choices[found]:
            total += choices[found][word]
            found += 1
            if found == len(choices):
                return total
    return math.inf


def _best(similarities: Mapping[str, float]) -> list[tuple[str, float]]:
    best = max(similarities.values(), default=0)
    return [(value, best) for value in sorted(similarities) if similarities[value] == best]
