"""Learns a linker from training pairs."""

import collections
import dataclasses
import random
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from data_pipeline import text
from data_pipeline.entities import aliases, lattice, markers, phrases, rules, scoring
from data_pipeline.entities.entries import resolve
from data_pipeline.entities.finder import Finder, with_senses
from data_pipeline.entities.lattice import Constant
from data_pipeline.entities.lexicon import Entry
from data_pipeline.entities.linker import Linker
from data_pipeline.entities.markers import Marker
from data_pipeline.entities.pointing import SpanFinder
from data_pipeline.entities.rule_choice import choose_rules
from data_pipeline.formalisms import Formalism, Leaf, Tree
from data_pipeline.formalisms.tree import entities, tokens
from data_pipeline.text import Words
from data_pipeline.values import Reader

_Pair = tuple[Words, Mapping[Constant, Leaf]]

_MOST_PAIRS_FOR_WEIGHTS = 20_000
_MOST_PAIRS_FOR_RATES = 2_500
_MOST_SPANS_FOR_WEIGHTS = 100_000
_MOST_LENGTHENED = 200
# With this many occurrences, a parser can learn a constant as it learns any other token.
_FREQUENT = 10
_LEAST_LINK_RATE = 0.4


def learn_linker(
    pairs: Sequence[tuple[Sequence[str], Tree]],
    formalism: Formalism,
    entries: Sequence[Entry] = (),
    *,
    kinds: Collection[str] | None = None,
    spans: bool = True,
) -> Linker:
    """Learns phrases, rules and their weights.

    Args:
        pairs: The training words, as `text.tokenize` gives them, and their parsed meanings.
        formalism: The meanings' language, fitted to their notation.
        entries: More phrases, from `read_lexicon` or `read_database`.
        kinds: The kinds of entity to link. By default, all for which markers help.
        spans: Whether any run of words may be a value, of a kind whose values are spoken.
    """
    names = ((" ".join(words), " ".join(e.token for e in entities(t))) for words, t in pairs)
    existing = markers.existing(names)
    reader = Reader.learn([(Words(words).text, " ".join(tokens(tree))) for words, tree in pairs])
    fixed = _fixed_literals(pairs, reader)
    golds = [(_words(w, spans), _gold(tree, existing, fixed, kinds)) for w, tree in pairs]
    known = {constant: leaf for _, gold in golds for constant, leaf in gold.items()}
    counts = collections.Counter(constant for _, gold in golds for constant in gold)
    word_counts = collections.Counter(
        key for words, _ in pairs for key in set(map(phrases.word_key, words))
    )
    # A word or constant that only one pair has counts as unseen, as a user's new ones will be.
    familiar = frozenset(key for key, count in word_counts.items() if count > 1)
    unseen = {constant for constant, count in counts.items() if count == 1}

    lexicon = with_senses(
        {}, "training", ((phrases.phrase_key(e.phrase), c) for c, e in known.items())
    )
    listed = resolve(entries, list(known.values()), formalism)
    lexicon = with_senses(
        lexicon, "entry", ((phrases.phrase_key(phrase), c) for phrase, c in listed)
    )
    taken = _taken_prefixes(pairs) - existing
    prefixes = {kind: _prefix(kind, taken) for kind, _ in known}
    # Any word after a name could pass for its qualifier, so none is guessed where they are listed.
    closed = {entry.kind for entry in entries if (entry.kind or "").endswith("_qualifier")}
    uses = [
        use
        for use in choose_rules(golds, formalism, familiar, reader)
        if not (use.rule == rules.NAME and use.kind in closed)
    ]
    finder = Finder(formalism, prefixes, lexicon, uses, familiar, reader, long_names=False)

    remainders = [aliases.remainder(words, gold, finder.mentions(words)) for words, gold in golds]
    lexicon = with_senses(lexicon, "alias", aliases.learn_aliases(remainders, familiar))
    finder = dataclasses.replace(finder, lexicon=lexicon)

    if kinds is None:
        finder = _without(finder, _better_unlinked(finder, _sample(golds, _MOST_PAIRS_FOR_RATES)))
    finder = _pointing(finder, _sample(golds, _MOST_PAIRS_FOR_RATES)) if spans else finder
    training_finder = dataclasses.replace(
        finder, pointer=finder.pointer.forgetting({*word_counts} - familiar)
    )
    weights = scoring.fit(
        list(_training_examples(training_finder, _sample(golds, _MOST_PAIRS_FOR_WEIGHTS), unseen))
    )
    finder = dataclasses.replace(finder, vocabulary=frozenset(word_counts), long_names=True)
    return Linker(finder, weights)


def _sample(pairs: Sequence[_Pair], most: int) -> Sequence[_Pair]:
    return pairs if len(pairs) <= most else random.Random(0).sample(pairs, most)


def _words(words: Sequence[str], spans: bool) -> Words:
    """Drops final marks, as prediction does, since the next word is a feature of a span."""
    typed = Words(words)
    return Words(text.without_final_marks(list(words)), typed.text) if spans else typed


def _fixed_literals(pairs: Sequence[tuple[Sequence[str], Tree]], reader: Reader) -> set[str]:
    """Returns the untyped strings, such as formats, at places where no question spells one."""
    strings, spoken = collections.defaultdict(set), set()
    for words, tree in pairs:
        written = ["", "", *tokens(tree)]
        for leaf in entities(tree):
            if leaf.kind.partition("_")[0] != "string" or leaf.implies:
                continue
            position = written.index(leaf.token)
            strings[place := (leaf.kind, *written[position - 2 : position])].add(leaf.token)
            if place not in spoken and _is_said(leaf.phrase, Words(words), reader):
                spoken.add(place)
    said = {token for place in spoken for token in strings[place]}
    return set().union(*strings.values()) - said


def _is_said(phrase: str, words: Words, reader: Reader) -> bool:
    key = phrases.phrase_key(phrase)
    return bool(key and f" {key} " in f" {phrases.phrase_key(words.text)} ") or any(
        match.value == phrase for match in rules.matches(words, (), reader, long_names=False)
    )


def _pointing(finder: Finder, pairs: Sequence[_Pair]) -> Finder:
    """Adds a `SpanFinder`. A kind that takes spans writes new names in the same letter case."""

    def texts(words: Words, gold: Mapping[Constant, Leaf]) -> _Pair:
        matches = rules.matches(words, finder.vocabulary, finder.reader)
        read = {match.value for match in matches if match.rule not in (rules.NAME, rules.QUOTED)}
        linked = ((c, leaf) for c, leaf in gold.items() if c.kind in finder.prefixes)
        return words, {constant: leaf for constant, leaf in linked if leaf.phrase not in read}

    pointer = SpanFinder.learn([texts(*pair) for pair in pairs], finder.formalism)
    cases = {(rules.NAME, opening.use.kind): opening.use.case for opening in pointer.openings}
    uses = [use._replace(case=cases.get(use[:2], use.case)) for use in finder.rule_uses]
    return dataclasses.replace(finder, rule_uses=uses, pointer=pointer)


def _training_examples(
    finder: Finder, pairs: Sequence[_Pair], unseen: set[Constant]
) -> Iterator[tuple[scoring.Described, Collection[Constant]]]:
    """Yields the features of each pair's candidate mentions, and its gold constants.

    Proposing every span is costly, so only the first pairs get spans. Each of those is yielded
    again with its values treated as unseen, which teaches where a value stands. The repeats are
    marked as made up, so that only the real pairs teach how often a value is new.
    """
    plain, spans, rng = dataclasses.replace(finder, pointer=SpanFinder()), 0, random.Random(0)
    opened = {opening.use.kind for opening in finder.pointer.openings}
    named = {c: leaf for _, gold in pairs for c, leaf in gold.items() if c.kind in opened}
    keys = {key for leaf in named.values() for key in phrases.phrase_key(leaf.phrase).split()}
    known = finder.vocabulary - (keys - finder.pointer.carriers)
    forgetful, unknown = dataclasses.replace(finder, vocabulary=known), set(named)
    for words, gold in rng.sample(pairs, len(pairs)) if opened else pairs:
        current = finder if spans < _MOST_SPANS_FOR_WEIGHTS else plain
        spans += len(mentions := current.mentions(words, unseen))
        yield scoring.features(words, mentions, current.pointer), gold
        is_repeated = current is finder and gold.keys() & named
        repeats = [(forgetful, words, set(gold), unknown)] if is_repeated else []
        if rng.random() < _MOST_LENGTHENED / len(pairs) and (
            longer := current.pointer.lengthened(words, gold, current.formalism, rng)
        ):
            repeats.append((current, *longer, unseen))
        for reader, said, constants, new in repeats:
            spans += len(mentions := reader.mentions(said, new))
            yield scoring.made_up(scoring.features(said, mentions, current.pointer)), constants


def _gold(
    tree: Tree, existing: set[str], fixed: set[str], kinds: Collection[str] | None
) -> dict[Constant, Leaf]:
    return {
        Constant(leaf.kind, leaf.token): leaf
        for leaf in entities(tree)
        if not (leaf.is_marker or markers.has_prefix(leaf.phrase, existing) or leaf.token in fixed)
        and (kinds is None or leaf.kind in kinds)
    }


def _taken_prefixes(pairs: Sequence[tuple[Sequence[str], Tree]]) -> set[str]:
    """Returns the prefixes with which a training word, token or name would pass for a marker."""
    lookalikes = set()
    for words, tree in pairs:
        lowered = [word.lower() for word in words]
        lookalikes |= {lowered[position] for position in markers.positions(lowered)}
        lookalikes |= {token.lower() for token in tokens(tree)}
        lookalikes |= {leaf.phrase for leaf in entities(tree)}
    return {marker.prefix for marker in map(Marker.parse, lookalikes) if marker}


def _prefix(kind: str, taken: Collection[str]) -> str:
    """Returns the kind as a prefix for markers, which is not taken and ends in no digit."""
    prefix = re.sub(r"\W+", "_", kind.lower()).strip("_") or "entity"
    while prefix[-1].isdigit() or prefix in taken:
        prefix += "_"
    return prefix


def _better_unlinked(finder: Finder, pairs: Sequence[_Pair]) -> set[str]:
    """Returns the frequent kinds with one constant, or whose phrases are mostly plain words."""
    said: collections.Counter[str] = collections.Counter()
    linked = collections.defaultdict(list)
    for words, gold in pairs:
        mentions = finder.mentions(words)
        keys = {m.span: " ".join(map(phrases.word_key, words[slice(*m.span)])) for m in mentions}
        path = lattice.align({mention: scoring.prior(mention) for mention in mentions}, gold)
        inner = {(i, j) for i, j in keys for m in path if m.span[0] <= i and j <= m.span[1]}
        said.update(key for span, key in keys.items() if span not in inner)
        for mention in path:
            linked[mention.constant.kind].append(keys[mention.span])
    hits = collections.Counter(key for keys in linked.values() for key in keys)
    constants = {sense[:2] for senses in finder.lexicon.values() for sense in senses}
    sizes = collections.Counter(kind for kind, _ in constants)
    ruled = {use.kind for use in finder.rule_uses}

    def link_rate(keys: list[str]) -> float:
        return sum(hits[key] / (hits[key] + said[key]) for key in keys) / len(keys)

    return {
        kind
        for kind, keys in linked.items()
        if len(keys) >= _FREQUENT
        and ((sizes[kind] == 1 and kind not in ruled) or link_rate(keys) < _LEAST_LINK_RATE)
    }


def _without(finder: Finder, kinds: Collection[str]) -> Finder:
    prefixes = {kind: prefix for kind, prefix in finder.prefixes.items() if kind not in kinds}
    return dataclasses.replace(finder, prefixes=prefixes)
