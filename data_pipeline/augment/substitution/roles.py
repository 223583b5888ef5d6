"""What the training pairs show about where a phrase may stand."""

import collections
import itertools
from collections.abc import Iterable, Sequence

from data_pipeline.augment.substitution.phrases import Phrase
from data_pipeline.augment.substitution.subtrees import Surroundings
from data_pipeline.entities import Marker


class Roles:
    """The fillers of each slot, the order of conjuncts, and the words that follow one another."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        markers = {word for phrase in phrases for _, word in phrase.sentence.instance.markers}
        self._first_of_kind = {word: Marker.of(word)._replace(number=0).word for word in markers}
        self._heads = {(phrase.subtree.slot, phrase.subtree.head) for phrase in phrases}
        self._nouns = {(phrase.subtree.slot, phrase.noun) for phrase in phrases}
        self._leads = {
            (phrase.subtree.slot, self._lead(phrase)) for phrase in phrases if phrase.span
        }
        self._orders = collections.Counter(
            (first.kind, second.kind, _precedes(first.span, second.span))
            for first in phrases
            for second in first.conjuncts
            if first.subtree.start < second.subtree.start
        )
        utterances = {phrase.sentence.instance.words for phrase in phrases}
        self._seams = {seam for words in utterances for seam in self._joints([w] for w in words)}

    def fills(self, phrase: Phrase, slot: Surroundings) -> bool:
        """Whether the slot has held the phrase's head and its noun, though maybe not together."""
        return (slot, phrase.subtree.head) in self._heads and (slot, phrase.noun) in self._nouns

    def leads(self, phrase: Phrase, slot: Surroundings) -> bool:
        """Whether the word that leads the phrase has led one in this slot: "the" but not "what"."""
        return (slot, self._lead(phrase)) in self._leads

    def joins(self, *parts: Sequence[str]) -> bool:
        """Whether the parts of a new utterance begin, meet and end as real words have."""
        return self._seams.issuperset(self._joints(parts))

    def position(self, phrase: Phrase, span: range, conjuncts: Sequence[Phrase]) -> int | None:
        """Returns the likeliest place among the conjuncts for a phrase that is said at `span`.

        Some corpora follow the words and some have a fixed order, so the counts depend on both.
        There is no place beside a conjunct of its own kind, or of a kind that it has never met.
        """
        gains = []
        for other in conjuncts:
            before = self._orders[phrase.kind, other.kind, _precedes(span, other.span)]
            after = self._orders[other.kind, phrase.kind, _precedes(other.span, span)]
            if other.kind == phrase.kind or not before + after:
                return None
            gains.append((after - before) / (after + before))
        scores = list(itertools.accumulate(gains, initial=0.0))
        return scores.index(max(scores))

    def _lead(self, phrase: Phrase) -> str:
        instance, start = phrase.sentence.instance, phrase.led_span.start
        return "" if instance.tags[start] else self._unnumbered(instance.words[start])

    def _joints(self, parts: Iterable[Sequence[str]]) -> list[tuple[str, str]]:
        """Returns the words on both sides of each joint."""
        pairs = itertools.pairwise([[""], *filter(None, parts), [""]])
        return [(self._unnumbered(left[-1]), self._unnumbered(right[0])) for left, right in pairs]

    def _unnumbered(self, word: str) -> str:
        """Makes one word of all the markers of a kind."""
        return self._first_of_kind.get(word, word)


def _precedes(first: range, second: range) -> bool | None:
    """Returns None if a span is unknown. An empty one further on is a place between words."""
    if not (first.stop and second.stop):
        return None
    return (first.start, first.stop) < (second.start, second.stop)
