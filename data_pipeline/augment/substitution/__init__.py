"""Tag-driven substitution, in the spirit of SUBS (Yang et al. 2022).

The tags pair spans of words with subtrees of the meaning. A pair from one example then takes the
place of a pair from another, or joins its conjunction, and a conjunct may be dropped:

    lakes in [state0]    +  how big is [the driest state]  →  lakes in the driest state
    lake(in([state0]))      size([driest(state(all))])        lake(in(driest(state(all))))
"""

import collections
import functools
import itertools
import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from data_pipeline.augment.substitution.phrases import Phrase, find_phrases
from data_pipeline.augment.substitution.roles import Roles
from data_pipeline.augment.substitution.splicing import Edit, Splicer
from data_pipeline.augment.substitution.subtrees import Surroundings, abstract
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.formalisms import Leaf

# Bounds the work when the data has fewer new pairs to give than were asked for.
DRAWS_PER_PAIR = 20


def substitute(
    train: Sequence[Instance], preprocessor: Preprocessor, *, count: int, seed: int
) -> list[Instance]:
    """Returns up to `count` tagged pairs, whose utterances are distinct and not in training.

    `train` holds the real pairs as `preprocessor` made them, with the tags of a tagger.
    """
    phrases = list(find_phrases(_usable(train), preprocessor))
    roles, splicer, rng = Roles(phrases), Splicer(train, preprocessor), random.Random(seed)
    # With two free variables, nothing says which would correspond to which.
    movable = [phrase for phrase in phrases if phrase.span and len(phrase.subtree.free) < 2]
    # A template is drawn first and then one of its phrases, so that rare structures get their turn.
    hosts = _group(
        movable, lambda p: (_template(p.sentence.leaves), p.subtree.start, p.subtree.stop)
    )
    donors = _group(movable, lambda p: _template(p.subtree.leaves))

    @functools.cache
    def fillers(slot: Surroundings, free: int) -> list[list[Phrase]]:
        return [g for g in donors if len(g[0].subtree.free) == free and roles.fills(g[0], slot)]

    def draw() -> Instance | None:
        host = rng.choice(rng.choice(hosts))
        donor = rng.choice(rng.choice(fillers(host.subtree.slot, len(host.subtree.free))))
        edits = list(_edits(host, donor, roles))
        return splicer.splice(rng.choice(edits), rng) if edits else None

    draws = (draw() for _ in range(DRAWS_PER_PAIR * count if hosts else 0))
    return list(itertools.islice(filter(None, draws), count))


def _edits(host: Phrase, donor: Phrase, roles: Roles) -> Iterator[Edit]:
    """Yields the ways that fit to drop the host, to replace it, and to put the donor beside it."""
    words = host.sentence.instance.words
    others = [phrase for phrase in host.conjuncts if phrase is not host]
    start, stop = host.led_span.start, host.span.stop
    # The first conjunct tends to be the noun, without which the rest is no question.
    is_optional = len(others) > 1 and host is not host.conjuncts[0]
    if is_optional and roles.joins(words[:start], words[stop:]):
        yield Edit(host, host.led_span, others)
    if donor.sentence is host.sentence or not roles.leads(donor, host.subtree.slot):
        return
    options = [(host.span, others), (host.led_span, others)]
    if others:
        options += [(range(edge, edge), list(host.conjuncts)) for edge in (start, stop)]
    for cut, kept in options:
        if roles.joins(words[: cut.start], donor.words, words[cut.stop :]):
            position = roles.position(donor, cut, kept)
            if position is not None:
                yield Edit(host, cut, [*kept[:position], donor, *kept[position:]], donor)


def _usable(train: Sequence[Instance]) -> list[Instance]:
    """Returns the distinct tagged pairs whose two sides have the same markers."""
    markers = {pair for instance in train for pair in instance.markers}
    tokens, words = {token for token, _ in markers}, {word for _, word in markers}
    return [
        instance
        for instance in dict.fromkeys(train)
        if instance.tags
        and tokens.intersection(instance.tokens) == {token for token, _ in instance.markers}
        and words.intersection(instance.words) == {word for _, word in instance.markers}
    ]


def _template(leaves: Sequence[Leaf]) -> tuple[str, ...]:
    return tuple(map(abstract, leaves))


def _group(phrases: Iterable[Phrase], key: Callable[[Phrase], Hashable]) -> list[list[Phrase]]:
    groups = collections.defaultdict(list)
    for phrase in phrases:
        groups[key(phrase)].append(phrase)
    return list(groups.values())
