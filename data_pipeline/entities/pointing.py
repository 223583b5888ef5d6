"""Lets any run of words be a value, for the kinds whose training values are their users' words."""

import collections
import dataclasses
import functools
import random
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline import text
from data_pipeline.entities import phrases, rules
from data_pipeline.entities.lattice import Constant
from data_pipeline.entities.rules import CASES, RuleUse
from data_pipeline.formalisms import Formalism, Leaf
from data_pipeline.text import Extent, Words

# What a word looks like to a span's features if training has it only inside values, or not at all.
CONTENT = "?"
_LEAST_SPOKEN = 0.3
_NEARLY_ALL = 0.9
# Values with more words than this on average are free text, and the others are names.
_NAME_LENGTH = 1.5


class Opening(NamedTuple):
    """A kind that takes spans of up to `longest` words, next to a word `before` or `after` one.

    `forms` says whether its values stop short of an utterance's final marks, or take them in.
    """

    use: RuleUse
    is_free: bool
    longest: int
    before: Sequence[str]
    after: Sequence[str]
    forms: Sequence[str]
    is_capitalised: bool = False


@dataclasses.dataclass(frozen=True)
class SpanFinder:
    """Proposes spans. It knows a word only if it is one of the `carriers`, said around values."""

    openings: Sequence[Opening] = ()
    carriers: frozenset[str] = frozenset()

    @classmethod
    def learn(
        cls, pairs: Sequence[tuple[Words, Mapping[Constant, Leaf]]], formalism: Formalism
    ) -> Self:
        """The pairs hold the constants that are not read as numbers, dates or times."""
        counts = collections.Counter(constant.kind for _, gold in pairs for constant in gold)
        outside: collections.Counter[str] = collections.Counter()
        inside: collections.Counter[str] = collections.Counter()
        spoken = collections.defaultdict(list)
        for words, gold in pairs:
            keys, within = list(map(_key, words)), set[int]()
            for leaf in gold.values():
                if span := _place(leaf.phrase, words):
                    spoken[leaf.kind].append(_Said(words, span, leaf))
                    within.update(range(*span))
            inside.update(keys[position] for position in within)
            outside.update(key for position, key in enumerate(keys) if position not in within)
        pointer = cls((), frozenset(key for key, n in outside.items() if n > inside[key] / 4))
        openings = (
            pointer._opening(spoken[kind], counts[kind], formalism) for kind in sorted(spoken)
        )
        return dataclasses.replace(pointer, openings=tuple(filter(None, openings)))

    def forgetting(self, keys: Collection[str]) -> Self:
        return dataclasses.replace(self, carriers=self.carriers.difference(keys))

    def shapes(self, words: Sequence[str]) -> list[str]:
        """Returns each word as the features of a span see it, between a start and an end mark."""
        keys = map(_key, text.without_final_marks(list(words)))
        return ["^", *(key if key in self.carriers else CONTENT for key in keys), "$"]

    @functools.cached_property
    def free_kinds(self) -> set[str]:
        return {opening.use.kind for opening in self.openings if opening.is_free}

    @functools.cached_property
    def capitalised_kinds(self) -> set[str]:
        return {opening.use.kind for opening in self.openings if opening.is_capitalised}

    def matches(self, words: Words) -> Iterator[tuple[RuleUse, rules.Match]]:
        shapes = self.shapes(words) if self.openings else []
        quotes = {match.span: match.value for match in rules.quoted(words)} if shapes else {}
        for use, is_free, longest, before, after, forms, _ in self.openings:
            for start in range(len(shapes) - 2):
                for end in range(start + 1, min(start + longest, len(shapes) - 2) + 1):
                    fits = shapes[start] in before or shapes[end + 1] in after
                    if fits and (is_free or CONTENT in (shapes[start + 1], shapes[end])):
                        texts = _texts(words, (start, end))
                        if (start, end) in quotes:
                            texts = {rules.SPAN: quotes[start, end]}
                        for form in (form for form in forms if form in texts):
                            yield use, rules.Match((start, end), texts[form], use.rule, form)

    def lengthened(
        self, words: Words, gold: Mapping[Constant, Leaf], formalism: Formalism, rng: random.Random
    ) -> tuple[Words, set[Constant]] | None:
        """Returns a pair whose free text goes on past a carrier, which alone does not end it."""
        uses = {opening.use.kind: opening.use for opening in self.openings if opening.is_free}
        places = [
            (c, span) for c in gold if c.kind in uses and (span := _place(gold[c].phrase, words))
        ]
        if not (places and self.carriers):
            return None
        constant, span = rng.choice(places)
        start, end = words.characters(span)
        value = f"{words.said(span)} {rng.choice(sorted(self.carriers))} {words.said(span)}"
        longer = words.text[:start] + value + words.text[end:]
        constants = {*gold, uses[constant.kind].constant(value, formalism)} - {constant}
        return Words(text.without_final_marks(text.tokenize(longer)), longer), constants

    def _opening(self, said: Sequence["_Said"], count: int, formalism: Formalism) -> Opening | None:
        lengths = [end - start for _, (start, end), _ in said]
        plain = sum(word[0].isalnum() for words, span, _ in said for word in words[slice(*span)])
        is_free = plain > _NAME_LENGTH * len(said)
        fits = {case: sum(value.fits(case, formalism) for value in said) for case in CASES}
        # Where the pairs do not tell, free text stays as typed, and a name is like the others.
        case = max(["typed", *CASES] if is_free else CASES, key=fits.__getitem__)
        if fits[case] < _LEAST_SPOKEN * count or len({value.leaf.token for value in said}) < 2:
            return None
        like = next(value.leaf for value in said if value.fits(case, formalism))
        around = [(self.shapes(words), span) for words, span, _ in said]
        before = {shapes[start] for shapes, (start, _) in around} - {CONTENT}
        after = {shapes[end + 1] for shapes, (_, end) in around} - {CONTENT}
        use = RuleUse(rules.SPAN, like.kind, like.token, case)
        longest = max(lengths) * (3 if is_free else 1) + 4
        has_marks = any(not text.without_final_marks([value.leaf.phrase[-1]]) for value in said)
        forms = [rules.SPAN, rules.SPAN_WITH_MARKS] if has_marks else [rules.SPAN]
        ends = [words[i] for words, (start, end), _ in said if start for i in (start, end - 1)]
        is_capitalised = sum(word[0].isupper() for word in ends) > _NEARLY_ALL * len(ends)
        return Opening(use, is_free, longest, sorted(before), sorted(after), forms, is_capitalised)

    def to_json(self) -> list[object]:
        return [self.openings, sorted(self.carriers)]

    @classmethod
    def from_json(cls, openings: Sequence[list] = (), carriers: Sequence[str] = ()) -> Self:
        restored = tuple(Opening(RuleUse(*use), *rest) for use, *rest in openings)
        return cls(restored, frozenset(carriers))


class _Said(NamedTuple):
    """Where a training question spells a constant."""

    words: Words
    span: Extent
    leaf: Leaf

    def fits(self, case: str, formalism: Formalism) -> bool:
        values = map(CASES[case], _texts(self.words, self.span).values())
        return any(formalism.constant(value, self.leaf) == self.leaf.token for value in values)


def _texts(words: Words, span: Extent) -> dict[str, str]:
    """The final marks are no words, but a value that ends the utterance may have them."""
    texts = {rules.SPAN: words.said(span)}
    if not text.without_final_marks(list(words[span[1] :])):
        whole = words.text[words.characters(span)[0] :].rstrip()
        texts |= {} if whole == texts[rules.SPAN] else {rules.SPAN_WITH_MARKS: whole}
    return texts


def _place(phrase: str, words: Words) -> Extent | None:
    name = text.tokenize(phrase.lower())
    lowered = text.without_final_marks([word.lower() for word in words])
    for wanted in (name, text.without_final_marks(name)):
        if spans := text.find_phrase(wanted, lowered):
            return spans[0]
    return None


def _key(word: str) -> str:
    key = re.sub(r"\d+", "0", phrases.word_key(word) or word)
    return f"'{key}" if key in ("^", "$", CONTENT) else key
