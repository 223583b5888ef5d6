"""Lays a meaning's values beside its question's words, to show what only one of them has."""

import collections
import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from data_pipeline import text
from data_pipeline.entities import phrases, rules
from data_pipeline.entities.utterances import Raw
from data_pipeline.formalisms import Leaf, Role, Tree, tree
from data_pipeline.text import Extent, Words
from data_pipeline.values import Reader, cues, plain

_ATOM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_NEGATIVE = re.compile(r"-\d")
_SCALED = re.compile(r".*\d(?:k|m|bn?)", re.IGNORECASE)


class Source(NamedTuple):
    """Characters of a question that a family has a use for, which their spelling does not show.

    Attributes:
        value: The value that rests on them, or "" if they only ask for a symbol.
        start: The first character. With none between it and `end`, a schema lists the value.
        end: The character after the last.
        says: Whether the value is computed from them, as 600 is from "ten minutes". Otherwise they
            only support it, as "furnace" does `heat`.
    """

    value: str
    start: int
    end: int
    says: bool = False


@dataclasses.dataclass(frozen=True)
class Matching:
    """How one meaning accounts for one question.

    Attributes:
        words: The question.
        leaves: The meaning's tokens, without its variables.
        quantities: The spans that are numbers, dates or times.
        names: The spans that the lexicon has, and those in quotation marks.
        places: The spans that say each of the meaning's values. There may be none.
        supported: The values that a family vouches for, though the question does not say them.
        supporting: The positions of the words that it has used for those, or for a symbol.
    """

    words: Words
    leaves: Sequence[Leaf]
    quantities: Sequence[Extent]
    names: Sequence[Extent]
    places: dict[Leaf, list[Extent]]
    supported: frozenset[str] = frozenset()
    supporting: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls,
        utterance: str,
        meaning: Tree,
        reader: Reader,
        utterances: Raw,
        sources: Sequence[Source] = (),
    ) -> Self:
        """The meaning has its constants, and no markers unless the utterance has them too."""
        words = Words.of(utterance)
        quantities = list(_quantities(words, reader))
        names = list(utterances.linker.names(words)) if utterances.linker else []
        names += phrases.synonyms_in(words, utterances.synonyms)
        read = collections.defaultdict(list)
        for span, value in [*quantities, *names]:
            read[value].append(span)
        ends = {end for spans in read.values() for _, end in spans}
        scaled = {end for end in ends if _SCALED.fullmatch(words[end - 1])}
        supporting: set[int] = set()
        for value, first, last, says in sources:
            touched = [
                at for at, (a, b) in enumerate(words.offsets) if max(a, first) < min(b, last)
            ]
            if says and touched:
                read[value].append((touched[0], touched[-1] + 1))
            else:
                supporting.update(touched)
        supported = frozenset(source.value for source in sources if not source.says)
        said = [(atom, position) for position, word in enumerate(words) for atom in atoms(word)]
        keys = tuple(atom for atom, _ in said)
        leaves = [leaf for leaf in tree.leaves(meaning) if leaf.role is not Role.VARIABLE]
        places = {
            leaf: [
                *read.get(leaf.token, ()),
                *read.get(leaf.phrase, ()),
                *(
                    s
                    for s in _spelled(leaf, said, keys, scaled)
                    if _has_its_sign(leaf, words[s[0]])
                ),
            ]
            for leaf in leaves
            if leaf.role is Role.ENTITY and atoms(leaf.phrase)
        }
        quotes = [match.span for match in rules.quoted(words)]
        quantity_spans = [span for span, _ in quantities]
        name_spans = [span for span, _ in names]
        return cls(
            words,
            leaves,
            quantity_spans,
            name_spans + quotes,
            places,
            supported,
            frozenset(supporting),
        )

    @property
    def unsaid(self) -> list[Leaf]:
        """The values that no words of the question give."""
        return [leaf for leaf, spans in self.places.items() if not spans]

    @functools.cached_property
    def constants(self) -> list[Leaf]:
        """The values that the parser chose: those that are `unsaid`, and each true or false."""
        truths, key = [], ""
        for leaf in self.leaves:
            if leaf.role is not Role.ENTITY and leaf.token.lower() in ("true", "false"):
                truths.append(Leaf(leaf.token, Role.ENTITY, implies=key))
            elif leaf.role is Role.SYMBOL:
                key = leaf.token
        return [*self.unsaid, *truths]

    def is_supported(self, leaf: Leaf) -> bool:
        return bool({leaf.token, leaf.phrase} & (self.supported - {""}))

    @property
    def values(self) -> list[Leaf]:
        """Those that the question says, and the `constants`."""
        return list(dict.fromkeys([*self.places, *self.constants]))

    @functools.cached_property
    def in_values(self) -> set[int]:
        """The positions of the words that say one of the meaning's values."""
        return positions(itertools.chain(*self.places.values()))

    @functools.cached_property
    def other_words(self) -> frozenset[str]:
        """The keys of the words that are in no value."""
        words = (word for at, word in enumerate(self.words) if at not in self.in_values)
        return frozenset(cues.key(word) for word in words if word[0].isalnum())

    @functools.cached_property
    def other_leaves(self) -> list[Leaf]:
        """The leaves that are not among the values of `places`."""
        return [x for x in self.leaves if x.role is not Role.ENTITY or x not in self.places]

    def unused(self, leaves: Iterable[Leaf]) -> set[int]:
        """Returns the positions of the words in no value that spell none of some `other_leaves`."""
        spelled = {atom for leaf in leaves for atom in atoms(leaf.token)}
        used = self.in_values | self.supporting
        return {
            position
            for position, word in enumerate(self.words)
            if position not in used and not spelled.issuperset(atoms(word))
        }

    @functools.cached_property
    def like_names(self) -> list[Extent]:
        """The runs of words that have a digit, or a capital that starts no sentence."""

        def letter(before: str, word: str) -> str:
            is_name = word[0].isupper() and before not in ".?!" and word.partition("'")[0] != "I"
            return "n" if is_name or any(map(str.isdecimal, word)) else " "

        shape = "".join(map(letter, (".", *self.words), self.words))
        return [run.span() for run in re.finditer("n+", shape)]


def argument(leaf: Leaf) -> str:
    """Returns the name of what a value fills: a key, a column, or else its type."""
    return leaf.implies or leaf.kind


def positions(spans: Iterable[Extent]) -> set[int]:
    return {position for span in spans for position in range(*span)}


def longest(spans: Iterable[Extent]) -> list[Extent]:
    """Returns, from left to right, the spans that lie in no other."""
    kept: list[Extent] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or end > kept[-1][1]:
            kept.append((start, end))
    return kept


@functools.lru_cache(maxsize=1 << 16)
def atoms(phrase: str) -> tuple[str, ...]:
    """Returns the runs of letters and the numbers, as the lexicon compares them."""
    composed = unicodedata.normalize("NFC", phrase)
    return tuple(map(phrases.word_key, _ATOM.findall(re.sub(r"['’]s\b", "", composed))))


def _quantities(words: Words, reader: Reader) -> Iterator[tuple[Extent, str]]:
    for span, forms in reader.find(words):
        yield from ((span, value) for value in set(forms.values()))
    yield from ((time.span, time.value) for time in plain.times(words))


def _has_its_sign(leaf: Leaf, first_word: str) -> bool:
    """Atoms have no signs, and "-5" does not say 5."""
    return bool(_NEGATIVE.match(leaf.phrase)) == bool(_NEGATIVE.match(first_word))


def _spelled(
    leaf: Leaf, said: Sequence[tuple[str, int]], keys: Sequence[str], scaled: Container[int]
) -> Iterator[Extent]:
    """Neither the "5" of "5k" nor the "O" of "O'Neill" is said.

    `said` has each atom of the question with its word's position, and `keys` only the atoms.
    `scaled` has the positions just after words like "5k".
    """
    name = atoms(leaf.phrase)
    for first, stop in text.find_phrase(name, keys):
        start, end = said[first][1], said[stop - 1][1] + 1
        is_cut = _joins_letters(said, first) or _joins_letters(said, stop)
        if not (is_cut or (end in scaled and name[-1][0].isdigit())):
            yield start, end


def _joins_letters(said: Sequence[tuple[str, int]], edge: int) -> bool:
    """Returns whether the atoms on both sides of an edge are letters of one word."""
    if not 0 < edge < len(said):
        return False
    (before, first_word), (after, second_word) = said[edge - 1], said[edge]
    return first_word == second_word and before.isalpha() and after.isalpha()
