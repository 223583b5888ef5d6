"""Carries a word that training shows in few places to all the places of the words like it.

    hop → HOP     spin → SPIN     spin twice → SPIN SPIN     give     hop twice → HOP HOP

A word *names* a symbol if each occurs in exactly the pairs that have the other. Two such words are
alike if some pair becomes another when one is swapped for the other, and no pair is contradicted.
"""

import collections
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.batches import Instance

# A word is lent the pairs of another only if that one has this many times as many.
MIN_RATIO = 50

_Text = tuple[str, ...]


class _Name(NamedTuple):
    word: str
    symbol: str


def swap(train: Sequence[Instance], *, count: int, seed: int) -> list[Instance]:
    """Returns up to `count` pairs, whose utterances are distinct and not in training.

    The rare words take turns, so each gets a like share.
    """
    pairs = list({(pair.words, pair.tokens): pair for pair in train}.values())
    uses, rng = _names(pairs), random.Random(seed)
    known = {pair.words for pair in pairs}

    def lent(rare: _Name, lenders: Sequence[_Name]) -> Iterator[Instance]:
        hosts = [(name, host) for name in lenders for host in uses[name]]
        for name, host in rng.sample(hosts, len(hosts)):
            new = _swapped(host, name, rare, uses[rare][0])
            if rare.word not in host.words and new.words not in known:
                known.add(new.words)
                yield new

    turns = itertools.zip_longest(*itertools.starmap(lent, _lenders(uses).items()))
    return list(itertools.islice(filter(None, itertools.chain.from_iterable(turns)), count))


def _names(pairs: Sequence[Instance]) -> dict[_Name, list[Instance]]:
    """Returns the pairs of each word that names a symbol, where no rival has the same pairs."""
    word_rows, symbol_rows = collections.defaultdict(list), collections.defaultdict(list)
    for row, pair in enumerate(pairs):
        for word in dict.fromkeys(pair.words):
            word_rows[word].append(row)
        for token in dict.fromkeys(pair.tokens):
            symbol_rows[token].append(row)
    symbols = {symbol for pair in pairs for symbol in pair.symbols}
    markers = {word for pair in pairs for _, word in pair.markers}
    together = collections.defaultdict[tuple[int, ...], tuple[list, list]](lambda: ([], []))
    for word, rows in word_rows.items():
        together[*rows][0].append(word)
    for token, rows in symbol_rows.items():
        together[*rows][1].append(token)
    return {
        _Name(*words, *tokens): [pairs[row] for row in rows]
        for rows, (words, tokens) in together.items()
        if len(words) == len(tokens) == 1 and tokens[0] in symbols and words[0] not in markers
    }


def _lenders(uses: dict[_Name, list[Instance]]) -> dict[_Name, list[_Name]]:
    """Returns, for each rare word, the much commoner words that are like it."""
    places = collections.defaultdict[_Text, dict[_Name, _Text]](dict)
    for name, pairs in uses.items():
        for pair in pairs:
            meaning = _replaced(pair.tokens, name.symbol, "")
            places[_replaced(pair.words, name.word, "")][name] = meaning
    agree: dict[tuple[_Name, _Name], bool] = {}
    for meanings in places.values():
        for rare, common in itertools.permutations(meanings, 2):
            if len(uses[common]) >= MIN_RATIO * len(uses[rare]):
                is_same = meanings[rare] == meanings[common]
                agree[rare, common] = agree.get((rare, common), True) and is_same
    lenders = collections.defaultdict(list)
    for rare, common in filter(agree.get, agree):
        lenders[rare].append(common)
    return lenders


def _swapped(host: Instance, old: _Name, new: _Name, source: Instance) -> Instance:
    """`source` is a pair of the new word, which shows how it is copied."""
    copy = dict(zip(source.words, source.copies, strict=False)).get(new.word, new.word)
    copies = zip(host.words, host.copies, strict=False)
    return Instance(
        words=_replaced(host.words, old.word, new.word),
        tokens=_replaced(host.tokens, old.symbol, new.symbol),
        symbols=_replaced(host.symbols, old.symbol, new.symbol),
        markers=host.markers,
        copies=tuple(copy if word == old.word else kept for word, kept in copies),
    )


def _replaced(text: _Text, old: str, new: str) -> _Text:
    return tuple(new if item == old else item for item in text)
