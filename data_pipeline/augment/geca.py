"""Good-enough compositional augmentation (Andreas 2020).

A fragment is a few rare spans of a pair, and cutting every occurrence of them out leaves a
template. Two fragments that share a template are interchangeable, so each is put into the other's
remaining templates. A span lies in the utterance or in the meaning, never in both.

Each token is written as one character here, so that cutting a span out is `str.replace`.
"""

import collections
import itertools
import random
from collections.abc import Iterator, Sequence

import numpy as np

from data_pipeline import InputError

TokenPair = tuple[tuple[str, ...], tuple[str, ...]]

MAX_SPAN_LENGTH = 4
MAX_SPAN_COUNT = 50

# These bound the work for one pair and one fragment, which keeps the time linear in the corpus.
_MAX_CUTS_PER_SIZE = 2000
_MAX_PARTNERS = 8
# The result is drawn from this many times as many pairs, so that it holds many different swaps.
_OVERSAMPLING = 10

_FIRST_TOKEN = 32  # The characters below stand for slots.

_Texts = tuple[str, str]
_Fragment = tuple[str, ...]
# The spans to cut out of a text, and the hash of the template that they leave.
_Cut = tuple[_Fragment, int]


def geca(
    pairs: Sequence[TokenPair], *, max_spans: int, max_pairs: int, seed: int
) -> list[TokenPair]:
    """Returns up to `max_pairs` new pairs, whose utterances and meanings are not in `pairs`.

    A pair is (words, meaning tokens), and `max_spans` is k, the most spans in a fragment. GECA
    knows no syntax, so a new meaning may be malformed.
    """
    if not 2 <= max_spans < _FIRST_TOKEN:
        raise InputError(f"a GECA fragment has 2 to {_FIRST_TOKEN - 1} spans, not {max_spans}")
    tokens = list(dict.fromkeys((side, t) for pair in pairs for side in (0, 1) for t in pair[side]))
    characters = {token: chr(code) for code, token in enumerate(tokens, start=_FIRST_TOKEN)}

    def encode(pair: TokenPair, side: int) -> str:
        return "".join(characters[side, token] for token in pair[side])

    def decode(text: str) -> tuple[str, ...]:
        return tuple(tokens[ord(character) - _FIRST_TOKEN][1] for character in text)

    generator = random.Random(seed)
    texts = [(encode(pair, 0), encode(pair, 1)) for pair in pairs]
    pool: dict[_Texts, None] = {}
    for new in _new_pairs(texts, max_spans, generator):
        if len(pool) >= _OVERSAMPLING * max_pairs:
            break
        pool[new] = None
    chosen = generator.sample(list(pool), min(max_pairs, len(pool)))
    return [(decode(utterance), decode(meaning)) for utterance, meaning in chosen]


def _new_pairs(pairs: list[_Texts], max_spans: int, generator: random.Random) -> Iterator[_Texts]:
    known = {text for pair in pairs for text in pair}
    hosts = _rare_spans(pairs)
    swaps: dict[tuple[_Fragment, _Fragment], None] = {}
    for fragments in _interchangeable(pairs, hosts, max_spans):
        generator.shuffle(fragments)
        for position, old in enumerate(fragments):
            for step in range(1, min(len(fragments), _MAX_PARTNERS + 1)):
                swaps[old, fragments[position - step]] = None
    for old, new in generator.sample(list(swaps), len(swaps)):
        for pair in hosts[old[0]]:
            templates = [_template(text, old) for text in pair]
            if all(chr(slot) in templates[0] + templates[1] for slot in range(len(old))):
                # Gap i is the character i, so a fragment is its own translation table.
                utterance, meaning = (template.translate(new) for template in templates)
                if utterance not in known and meaning not in known:
                    yield utterance, meaning


def _spans(text: str) -> list[str]:
    """Returns the distinct spans, shortest first."""
    lengths = range(1, MAX_SPAN_LENGTH + 1)
    spans = (text[i : i + length] for length in lengths for i in range(len(text) - length + 1))
    return list(dict.fromkeys(spans))


def _rare_spans(pairs: list[_Texts]) -> dict[str, list[_Texts]]:
    """Returns the spans that at most `MAX_SPAN_COUNT` pairs hold, each with those pairs."""
    hosts: dict[str, list[_Texts]] = collections.defaultdict(list)
    for pair in pairs:
        for span in (*_spans(pair[0]), *_spans(pair[1])):
            if len(hosts[span]) <= MAX_SPAN_COUNT:
                hosts[span].append(pair)
    return {span: holders for span, holders in hosts.items() if len(holders) <= MAX_SPAN_COUNT}


def _template(text: str, fragment: _Fragment) -> str:
    for slot, span in enumerate(fragment):
        text = text.replace(span, chr(slot))
    return text


def _cuts(text: str, spans: list[str], size: int) -> Iterator[_Cut]:
    """Yields the ways to cut `size` disjoint spans out, those with the shortest spans first."""
    choices = (
        (*others, span)
        for position, span in enumerate(spans)
        for others in itertools.combinations(spans[:position], size - 1)
    )
    for choice in itertools.islice(choices, _MAX_CUTS_PER_SIZE):
        fragment = tuple(sorted(choice, key=text.find))
        template = _template(text, fragment)
        if all(chr(slot) in template for slot in range(size)):
            yield fragment, hash(template)


def _shared_cuts(rare: dict[str, list[str]], size: int) -> dict[str, list[_Cut]]:
    """Returns each text's cuts whose template another text has too. Few of them do."""
    hashes = np.fromiter(
        (h for text, spans in rare.items() for h in {h for _, h in _cuts(text, spans, size)}),
        np.int64,
    )
    values, counts = np.unique(hashes, return_counts=True)
    shared = set(values[counts > 1].tolist())
    return {
        text: [cut for cut in _cuts(text, spans, size) if cut[1] in shared]
        for text, spans in rare.items()
    }


def _interchangeable(
    pairs: list[_Texts], hosts: dict[str, list[_Texts]], max_spans: int
) -> Iterator[list[_Fragment]]:
    """Yields the fragments of each template that has several."""
    distinct = list(dict.fromkeys(pairs))
    texts = dict.fromkeys(text for pair in distinct for text in pair)
    rare = {text: [span for span in _spans(text) if span in hosts] for text in texts}
    cuts = {size: _shared_cuts(rare, size) for size in range(1, max_spans)}
    for sizes in itertools.product(cuts, repeat=2):
        if sum(sizes) > max_spans:
            continue
        # Grouping by one side first keeps the product of both sides' cuts out of memory.
        groups = collections.defaultdict(list)
        for utterance, meaning in distinct:
            for fragment, template in cuts[sizes[1]][meaning]:
                groups[template].append((utterance, fragment))
        for group in groups.values():
            fragments = collections.defaultdict(list)
            for utterance, tokens in group:
                for words, template in cuts[sizes[0]][utterance]:
                    fragments[template].append(words + tokens)
            yield from (alike for alike in fragments.values() if len(alike) > 1)
