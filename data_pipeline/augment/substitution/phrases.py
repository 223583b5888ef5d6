"""Pairs each subtree of the training meanings with the words that say it."""

import collections
import dataclasses
import typing
from collections.abc import Iterator, Sequence

from data_pipeline.augment.substitution.spans import find_span, label_words
from data_pipeline.augment.substitution.subtrees import Subtree, subtrees
from data_pipeline.batches import Instance, Preprocessor, Tags
from data_pipeline.formalisms import Leaf, Role, Tree, tree


@dataclasses.dataclass(frozen=True)
class Sentence:
    """A training pair, the leaves of its meaning, and the symbol or entity that each word says."""

    instance: Instance
    leaves: tuple[Leaf, ...]
    labels: Tags


@dataclasses.dataclass(frozen=True, eq=False)
class Phrase:
    """A subtree and its words.

    Attributes:
        sentence: The pair that it is part of.
        subtree: Its meaning.
        noun: Its first symbol that can stand alone, which serves as its type: `lake` in
            `largest(lake(in(peru)))`. Its head, if it has none.
        span: The positions of its words. `range(0)` if they are scattered or unknown.
        conjuncts: Itself and the phrases that it commutes with, in the meaning's order.
    """

    sentence: Sentence
    subtree: Subtree
    noun: str
    span: range
    conjuncts: Sequence["Phrase"]

    @property
    def kind(self) -> tuple[str, str]:
        return self.subtree.head, self.noun

    @property
    def led_span(self) -> range:
        """The span with the word before it, if that says nothing itself, as an article does."""
        start = self.span.start
        is_led = start > 0 and not self.sentence.labels[start - 1]
        return range(start - is_led, self.span.stop)

    @property
    def words(self) -> tuple[str, ...]:
        """What it brings to another utterance."""
        return self.sentence.instance.words[self.led_span.start : self.span.stop]


def find_phrases(train: Sequence[Instance], preprocessor: Preprocessor) -> Iterator[Phrase]:
    """Yields a phrase for every subtree of every tagged pair. Each must have its `meaning`."""
    trees = {instance.tokens: typing.cast(Tree, instance.meaning) for instance in train}
    leaves = {key: tuple(tree.leaves(root)) for key, root in trees.items()}
    labels = {key: _labels(leaves[key], preprocessor) for key in trees}
    parts = {key: list(subtrees(root)) for key, root in trees.items()}
    nouns = {
        symbols[0]
        for key in trees
        for subtree in parts[key]
        if len(symbols := _symbols(subtree.leaves)) == 1
    }

    for instance, words in zip(train, label_words(train), strict=True):
        sentence = Sentence(instance, leaves[instance.tokens], words)
        conjunctions: dict[int, list[Phrase]] = collections.defaultdict(list)
        for subtree in parts[instance.tokens]:
            noun = next((s for s in _symbols(subtree.leaves) if s in nouns), subtree.head)
            span = _span(subtree, labels[instance.tokens], words)
            conjuncts = conjunctions[subtree.conjunction] if subtree.conjunction else []
            conjuncts.append(Phrase(sentence, subtree, noun, span, conjuncts))
            yield conjuncts[-1]


def _symbols(leaves: Sequence[Leaf]) -> list[str]:
    return [leaf.token for leaf in leaves if leaf.role is Role.SYMBOL]


def _labels(leaves: Sequence[Leaf], preprocessor: Preprocessor) -> Tags:
    tags = preprocessor.tags(_symbols(leaves))
    return tuple(
        leaf.token if leaf.role is Role.ENTITY else tags.get(leaf.token) for leaf in leaves
    )


def _span(subtree: Subtree, meaning: Tags, words: Tags) -> range:
    part = list(filter(None, meaning[subtree.start : subtree.stop]))
    span = find_span(words, part, list(filter(None, meaning)))
    if not span:
        return range(0)
    said = {*words[span.start : span.stop], *(leaf.implies for leaf in subtree.leaves)}
    # Without its outermost symbol, or one that is said elsewhere, it is a smaller subtree's span.
    lacks = [label for label in part if label not in said and (label == part[0] or label in words)]
    return range(0) if lacks else span
