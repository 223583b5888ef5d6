"""Builds a new pair from parts of two, with the names that the corpus would give them."""

import collections
import dataclasses
import itertools
import random
import string
from collections.abc import Iterable, Mapping, Sequence

from data_pipeline import InputError
from data_pipeline.augment.substitution.phrases import Phrase
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.entities import Marker, Preprocessed
from data_pipeline.entities.markers import fresh_twins
from data_pipeline.example import Example
from data_pipeline.formalisms import Leaf, tree


@dataclasses.dataclass(frozen=True)
class Edit:
    """A change to one training pair.

    Attributes:
        host: The phrase at which the pair changes.
        cut: The positions of the words that go. It is empty for an insertion.
        conjuncts: What stands in place of `host.conjuncts`.
        donor: The one among them that comes from another pair, if any.
    """

    host: Phrase
    cut: range
    conjuncts: Sequence[Phrase]
    donor: Phrase | None = None


class Splicer:
    """Carries out edits, and never makes an utterance that training has or that it has made."""

    def __init__(self, train: Sequence[Instance], preprocessor: Preprocessor) -> None:
        as_they_are = Preprocessed(preprocessor.utterances.normalizer)
        self._preprocessor = dataclasses.replace(preprocessor, utterances=as_they_are)
        self._utterances = {instance.words for instance in train}
        self._tokens = {token for instance in train for token in instance.tokens}
        self._markers = {word: token for instance in train for token, word in instance.markers}
        # A donor's markers become their twins, to stay apart from the host's until renumbered.
        words = (word for instance in train for word in instance.words)
        self._twins = fresh_twins(self._markers, taken=words)
        self._markers_and_twins = {*self._twins, *self._twins.values()}
        self._fresh_variables = _fresh_variables(train)
        # Not every corpus numbers its markers from left to right, so real numberings are drawn.
        self._numberings: dict[tuple[str, int], list[list[str]]] = collections.defaultdict(list)
        for instance in train:
            for kind, markers in self._markers_by_kind(instance.words).items():
                self._numberings[kind, len(markers)].append(markers)

    def splice(self, edit: Edit, rng: random.Random) -> Instance | None:
        """Returns the new pair, unless it is ill formed or needs a name that training lacks."""
        old_words, tags = _words(edit, self._twins)
        names: dict[str, str] = {}
        for kind, markers in self._markers_by_kind(old_words).items():
            if not (numberings := self._numberings[kind, len(markers)]):
                return None
            names.update(zip(markers, rng.choice(numberings), strict=True))
        words = tuple(names.get(word, word) for word in old_words)
        if words in self._utterances:
            return None
        leaves = _leaves(edit, names, self._twins, self._fresh_variables)
        if not (new := self._instance(words, leaves)):
            return None
        self._utterances.add(words)
        links = dict(new.links)
        tags = [tag if tag in new.symbols else None for tag in tags]
        return dataclasses.replace(
            new,
            tags=tuple(links.get(position, tag) for position, tag in enumerate(tags)),
            markers=tuple((self._markers[word], word) for word in names.values()),
        )

    def _markers_by_kind(self, words: Iterable[str]) -> dict[str, list[str]]:
        kinds = collections.defaultdict(list)
        for word in dict.fromkeys(words):
            if word in self._markers_and_twins:
                kinds[Marker.of(word).prefix].append(word)
        return kinds

    def _instance(self, words: Sequence[str], leaves: Sequence[Leaf]) -> Instance | None:
        formalism = self._preprocessor.formalism
        try:
            meaning = formalism.assemble([leaf.token for leaf in leaves])
            tokens = tree.tokens(formalism.canonical(meaning))
            keeps_variables = _variables(tree.leaves(meaning)) == _variables(leaves)
            if not (keeps_variables and self._tokens.issuperset(tokens)):
                return None
            return self._preprocessor.instance(Example(" ".join(words), formalism.write(tokens)))
        except InputError:
            return None


def _fresh_variables(train: Sequence[Instance]) -> dict[str, str]:
    """Returns a name for each variable that no training meaning has, such as $4 for $0.

    A donor's variables take these, so that the host's cannot capture them before all are renamed.
    Only the number changes, which keeps the name a variable in any notation.
    """
    leaves = {leaf for pair in train if pair.meaning for leaf in tree.leaves(pair.meaning)}
    taken, fresh = {leaf.token for leaf in leaves}, {}
    for variable in sorted(set(_variables(leaves))):
        names = (f"{variable.rstrip(string.digits)}{number}" for number in itertools.count())
        fresh[variable] = next(name for name in names if name not in taken)
        taken.add(fresh[variable])
    return fresh


def _variables(leaves: Iterable[Leaf]) -> list[str]:
    return [leaf.token for leaf in leaves if leaf.binding]


def _words(edit: Edit, twins: Mapping[str, str]) -> tuple[list[str], list[str | None]]:
    """Returns the new utterance and its tags, with twins in place of the donor's markers."""
    host, start, stop = edit.host.sentence.instance, edit.cut.start, edit.cut.stop
    words, tags = [*host.words[:start]], [*host.tags[:start]]
    if edit.donor:
        # An entity bears the tag of its relation, which passes to the verb when the entity goes.
        if start and (label := edit.host.sentence.labels[start - 1]) in host.tags[start:stop]:
            tags[-1] = tags[-1] or label
        donor = edit.donor.sentence.instance
        words += [twins.get(word, word) for word in edit.donor.words]
        tags += [donor.tags[position] for position in edit.donor.led_span]
    return [*words, *host.words[stop:]], [*tags, *host.tags[stop:]]


def _leaves(
    edit: Edit,
    names: Mapping[str, str],
    twins: Mapping[str, str],
    fresh_variables: Mapping[str, str],
) -> list[Leaf]:
    """Returns the new meaning. `names` has the final word for each marker or twin that is said."""
    donor_names = {word: names[twin] for word, twin in twins.items() if twin in names}

    def renamed(phrase: Phrase, leaves: Iterable[Leaf], new: Mapping[str, str]) -> list[Leaf]:
        markers = {
            token: Leaf(token.replace(word, new.get(word, word)))
            for token, word in phrase.sentence.instance.markers
        }
        return [markers.get(leaf.token, leaf) for leaf in leaves]

    def donated(donor: Phrase) -> list[Leaf]:
        free = zip(donor.subtree.free, edit.host.subtree.free, strict=True)
        shared = {theirs.binding: ours for theirs, ours in free}
        return [
            shared.get(leaf.binding) or dataclasses.replace(leaf, token=fresh_variables[leaf.token])
            if leaf.binding
            else leaf
            for leaf in renamed(donor, donor.subtree.leaves, donor_names)
        ]

    leaves = renamed(edit.host, edit.host.sentence.leaves, names)
    old = [phrase.subtree for phrase in edit.host.conjuncts]
    separator = leaves[old[0].stop : old[1].start] if len(old) > 1 else []
    middle: list[Leaf] = []
    for phrase in edit.conjuncts:
        start, stop = phrase.subtree.start, phrase.subtree.stop
        middle += separator if middle else []
        middle += donated(phrase) if phrase is edit.donor else leaves[start:stop]
    return leaves[: old[0].start] + middle + leaves[old[-1].stop :]
