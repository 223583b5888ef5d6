"""Which words say which part of a meaning, according to the tags."""

import collections
import itertools
import math
from collections.abc import Sequence

from data_pipeline.batches import Instance, Tags

# An untagged word helps to say a symbol if the two correlate this well,
MIN_CORRELATION = 0.3
# and if such a symbol is present at this share of the word's uses, which rules out "the".
MIN_EXPLAINED = 0.8


def label_words(instances: Sequence[Instance]) -> list[Tags]:
    """Returns, for each word of each tagged pair, the symbol or entity marker that it says, if any.

    A tagger marks one word for each symbol: "flow" but not "through". A span that left the other
    behind would be cut in the wrong place, so such words join the symbol that they go with.
    """
    tagged = [_tagged(instance) for instance in instances]
    untagged = [{word for word, tag in sentence if not tag} for sentence in tagged]
    guesses = _guess(untagged, [instance.symbols for instance in instances])
    return [
        tuple(tag or guess.get(word) for word, tag in sentence)
        for sentence, guess in zip(tagged, guesses, strict=True)
    ]


def find_span(words: Tags, part: Sequence[str], meaning: Sequence[str]) -> range | None:
    """Returns the words that say one part of a meaning and nothing else, if they are adjacent.

    All three are labels: those of each word, of a subtree, and of the whole tree.
    """
    inside = collections.Counter(part)
    outside = collections.Counter(meaning) - inside
    certain = [position for position, label in enumerate(words) if label and not outside[label]]
    if not certain:
        return None
    start, stop = certain[0], certain[-1] + 1

    # A symbol that also occurs elsewhere has several words, and the nearest are the part's.
    def takes(position: int, edge: int) -> bool:
        label = words[position] or ""
        continues = abs(position - edge) == 1 and label == words[edge]
        return continues or _mentions(words[start:stop])[label] < inside[label]

    for position in (p for p in reversed(range(start)) if words[p]):
        if not takes(position, start):
            break
        start = position
    for position in (p for p in range(stop, len(words)) if words[p]):
        if not takes(position, stop - 1):
            break
        stop = position + 1

    said, all_said = _mentions(words[start:stop]), _mentions(words)
    for label, count in said.items():
        if count < inside[label]:
            return None
        if outside[label] and (count > inside[label] or all_said[label] < count + outside[label]):
            return None
    return range(start, stop)


def _mentions(words: Tags) -> collections.Counter[str]:
    """Counts neighbours with the same label as one."""
    return collections.Counter(label for label, _ in itertools.groupby(words) if label)


def _tagged(instance: Instance) -> list[tuple[str, str | None]]:
    """A marker stands for its entity, whatever its tag. A tag that the meaning lacks is wrong."""
    entities = {word: token for token, word in instance.markers}
    return [
        (word, entities.get(word, tag if tag in instance.symbols else None))
        for word, tag in zip(instance.words, instance.tags, strict=True)
    ]


def _guess(sentences: list[set[str]], symbols: list[tuple[str, ...]]) -> list[dict[str, str]]:
    """Returns, for each pair, the symbol that each of its telling words correlates with best."""
    pairs = list(zip(sentences, symbols, strict=True))
    uses = collections.Counter(word for words in sentences for word in words)
    frequency = collections.Counter(label for labels in symbols for label in labels)
    together = collections.Counter(both for pair in pairs for both in itertools.product(*pair))

    def correlation(word: str, label: str) -> float:
        n, a, b = len(pairs), uses[word], frequency[label]
        return (n * together[word, label] - a * b) / (math.sqrt(a * (n - a) * b * (n - b)) or 1)

    strong = {both: phi for both in together if (phi := correlation(*both)) >= MIN_CORRELATION}
    guesses = []
    for pair in pairs:
        ranked = sorted((strong[both], both) for both in itertools.product(*pair) if both in strong)
        guesses.append(dict(both for _, both in ranked))  # A word's strongest label comes last.
    explained = collections.Counter(word for guess in guesses for word in guess)
    telling = {word for word in explained if explained[word] >= MIN_EXPLAINED * uses[word]}
    return [{word: guess[word] for word in guess if word in telling} for guess in guesses]
