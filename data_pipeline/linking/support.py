"""Checks that a question says each value of its meaning, and that the meaning uses them all."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from data_pipeline import text
from data_pipeline.formalisms import Leaf, Role, Tree, tree
from data_pipeline.linking import phrases, rules
from data_pipeline.linking.linker import Linker
from data_pipeline.linking.values import Reader, clock
from data_pipeline.linking.words import Words

# What training does this often is a habit, and no slip.
_HABIT = 0.25
_ATOM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_SCALED = re.compile(r".*\d(?:k|m|bn?)", re.IGNORECASE)


class _Account(NamedTuple):
    """How one meaning accounts for one question.

    Attributes:
        telling: The spans that are numbers, dates or names.
        unused: The positions of the words that nothing in the meaning stands for.
        places: The spans that say each of the meaning's values.
    """

    telling: list[phrases.Extent]
    unused: set[int]
    places: dict[Leaf, list[phrases.Extent]]


@dataclasses.dataclass(frozen=True)
class Support:
    """What the training pairs leave unsaid or unused, so that only other gaps raise a doubt.

    Attributes:
        reader: Reads numbers and dates.
        idle: The keys of the words that meanings often have no value for, such as "one".
        unspoken: The values that questions often do not say, such as the 1 of `LIMIT 1`.
    """

    reader: Reader
    idle: frozenset[str] = frozenset()
    unspoken: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, Tree]], linker: Linker | None) -> Self:
        reader = linker.reader if linker else None
        support = cls(reader or Reader.learn([(u, " ".join(tree.tokens(m))) for u, m in pairs]))
        words_seen, values_seen = [], []
        for utterance, meaning in pairs:
            words = Words(text.tokenize(utterance), utterance)
            _, unused, places = support._account(words, meaning, linker)
            words_seen += [(phrases.word_key(w), i in unused) for i, w in enumerate(words)]
            values_seen += [(leaf.token, not spans) for leaf, spans in places.items()]
        return cls(support.reader, _habits(words_seen), _habits(values_seen))

    def doubts(self, utterance: str, meaning: Tree, linker: Linker | None) -> list[str]:
        """Returns a sentence for each value that only one side has, or that may be misread."""
        words = Words(text.tokenize(utterance), utterance)
        telling, unused, places = self._account(words, meaning, linker)
        unused = {i for i in unused if phrases.word_key(words[i]) not in self.idle}
        dropped = _longest(span for span in telling if not unused.isdisjoint(range(*span)))
        used = map(words.said, _longest(itertools.chain(*places.values())))
        return [
            *(f'the meaning does not use "{words.said(span)}"' for span in dropped),
            *(
                f"the question does not say the value {token}"
                for token in dict.fromkeys(leaf.token for leaf in places if not places[leaf])
                if token not in self.unspoken
            ),
            *(
                f'"{said}" may have its day or its month first, and no training pair tells which'
                for said in used
                if self.reader.is_ambiguous(said)
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        habits = {"idle": sorted(self.idle), "unspoken": sorted(self.unspoken)}
        return {"reader": dataclasses.asdict(self.reader), **habits}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        habits = frozenset(saved["idle"]), frozenset(saved["unspoken"])
        return cls(Reader(**saved["reader"]), *habits)

    def _account(self, words: Words, meaning: Tree, linker: Linker | None) -> _Account:
        read = collections.defaultdict(list)
        for span, value in [*self._values(words), *(linker.names(words) if linker else ())]:
            read[value].append(span)
        atoms = [(atom, i) for i, word in enumerate(words) for atom in _atoms(word)]
        scaled = {
            end for spans in read.values() for _, end in spans if _SCALED.fullmatch(words[end - 1])
        }
        leaves = [leaf for leaf in tree.leaves(meaning) if leaf.role is not Role.VARIABLE]
        places = {
            leaf: [
                *read.get(leaf.token, ()),
                *read.get(leaf.phrase, ()),
                *_spelled(leaf, atoms, scaled),
            ]
            for leaf in leaves
            if leaf.role is Role.ENTITY and _atoms(leaf.phrase)
        }
        used = {i for spans in places.values() for span in spans for i in range(*span)}
        named = {atom for leaf in leaves if leaf not in places for atom in _atoms(leaf.token)}
        unused = {i for atom, i in atoms if atom not in named} - used
        quotes = (match.span for match in rules.quoted(words))
        return _Account([*itertools.chain(*read.values()), *_names(words), *quotes], unused, places)

    def _values(self, words: Words) -> Iterator[tuple[phrases.Extent, str]]:
        for span, forms in self.reader.find(words):
            yield from ((span, value) for value in set(forms.values()))
        yield from ((m.span, m.value) for m in rules.plain_values(words) if m.rule in clock.FORMS)


@functools.lru_cache(maxsize=1 << 16)
def _atoms(phrase: str) -> tuple[str, ...]:
    """Returns the runs of letters and the numbers, as the lexicon compares them."""
    return tuple(map(phrases.word_key, _ATOM.findall(re.sub(r"['’]s\b", "", phrase))))


def _spelled(
    leaf: Leaf, atoms: Sequence[tuple[str, int]], scaled: Container[int]
) -> Iterator[phrases.Extent]:
    """The "5" of "5k" is not said. `scaled` has the positions just after such words."""
    name, said = _atoms(leaf.phrase), tuple(atom for atom, _ in atoms)
    for start in range(len(atoms)):
        if said[start : start + len(name)] == name:
            end = atoms[start + len(name) - 1][1] + 1
            if not (end in scaled and name[-1][0].isdigit()):
                yield atoms[start][1], end


def _names(words: Sequence[str]) -> Iterator[phrases.Extent]:
    """Yields the runs of words that have a digit, or a capital that starts no sentence."""

    def letter(before: str, word: str) -> str:
        is_name = word[0].isupper() and before not in ".?!" and word.partition("'")[0] != "I"
        return "n" if is_name or re.search(r"\d", word) else " "

    shape = "".join(map(letter, (".", *words), words))
    return (run.span() for run in re.finditer("n+", shape))


def _longest(spans: Iterable[phrases.Extent]) -> list[phrases.Extent]:
    """Returns, from left to right, the spans that lie in no other."""
    kept: list[phrases.Extent] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or end > kept[-1][1]:
            kept.append((start, end))
    return kept


def _habits(seen: Sequence[tuple[str, bool]]) -> frozenset[str]:
    counts = collections.Counter(key for key, _ in seen)
    gaps = collections.Counter(key for key, is_gap in seen if is_gap)
    return frozenset(key for key in gaps if gaps[key] >= _HABIT * counts[key])
