"""Finds every span of an utterance that may be an entity."""

import collections
import dataclasses
import functools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.entities import markers, phrases, rules
from data_pipeline.entities.lattice import Constant, NameMention
from data_pipeline.entities.pointing import SpanFinder
from data_pipeline.entities.rules import RuleUse
from data_pipeline.formalisms import Formalism, Leaf, Role
from data_pipeline.text import Extent, Words
from data_pipeline.values import Reader


class Sense(NamedTuple):
    """What a phrase may stand for, and who says so: "training", "entry" or "alias"."""

    kind: str
    token: str
    source: str


def with_senses(
    lexicon: Mapping[str, Sequence[Sense]], source: str, constants: Iterable[tuple[str, Constant]]
) -> dict[str, Sequence[Sense]]:
    """Returns a lexicon that also has each (phrase key, constant) from one source, once."""
    extended = dict(lexicon)
    for key, constant in constants:
        sense, senses = Sense(*constant, source), extended.get(key, ())
        if key and sense not in senses:
            extended[key] = [*senses, sense]
    return extended


@dataclasses.dataclass(frozen=True)
class Finder:
    """A lexicon and rules.

    Attributes:
        formalism: Writes the values that rules find.
        prefixes: Each kind that is linked, with the text before the number in its markers.
        lexicon: The senses of each phrase, by `phrases.phrase_key`.
        rule_uses: Which rules serve which kinds.
        vocabulary: The keys of the training words. Any other word may be a name.
        reader: Reads dates, and the numbers that have a sign, a scale or another form.
        pointer: Proposes any other run of words.
        long_names: As for `rules.matches`. It is off only while a linker is being learned.
    """

    formalism: Formalism
    prefixes: Mapping[str, str]
    lexicon: Mapping[str, Sequence[Sense]]
    rule_uses: Sequence[RuleUse]
    vocabulary: frozenset[str]
    reader: Reader
    pointer: SpanFinder = dataclasses.field(default_factory=SpanFinder)
    long_names: bool = True

    @functools.cached_property
    def _longest(self) -> int:
        return max((key.count(" ") + 1 for key in self.lexicon), default=0)

    @functools.cached_property
    def _uses(self) -> dict[str, list[RuleUse]]:
        return {rule: [u for u in self.rule_uses if u.rule == rule] for rule, *_ in self.rule_uses}

    def mentions(
        self, words: Sequence[str], unseen: Collection[Constant] = ()
    ) -> list[NameMention]:
        """Returns the candidates, as if training had not shown the `unseen` constants.

        Such a constant is found by its phrase only if no rule finds it.
        """
        sources: dict[tuple[Extent, Constant], list[str]] = collections.defaultdict(list)
        words, read = Words(words), set()
        prefixes = self.prefixes.values()
        marked = {i for i, marker in markers.positions(words).items() if marker.prefix in prefixes}

        def is_clear(span: Extent) -> bool:
            return marked.isdisjoint(range(*span))

        for uses, match in self._matches(words):
            if match.is_whole:
                read |= {(match.span, use.kind) for use in uses}
            for use in uses if is_clear(match.span) else ():
                sources[match.span, use.constant(match.value, self.formalism)] += match.sources
        hidden = {constant for _, constant in sources if constant in unseen}
        listed = set()
        for span, constant, source in self.look_up(words):
            if is_clear(span) and (source == "entry" or constant not in hidden):
                sources[span, constant] += [source]
                listed.add((span, constant.kind))
        return [
            NameMention(span, constant, tuple(dict.fromkeys(names)))
            for (span, constant), names in sources.items()
            if constant.kind in self.prefixes
            and not (rules.are_guesses(names) and self._is_listed(span, constant.kind, listed))
            and not any(kind == constant.kind and phrases.cuts(span, whole) for whole, kind in read)
        ]

    def _is_listed(self, span: Extent, kind: str, listed: Collection[tuple[Extent, str]]) -> bool:
        """Returns whether some words are a known name, or hold two, as "Ana and Li" does."""
        if (span, kind) in listed:
            return True
        inside = [s for s, k in listed if k == kind and span[0] <= s[0] and s[1] <= span[1]]
        has_two = any(first[1] < second[0] for first in inside for second in inside)
        return has_two and kind not in self.pointer.free_kinds

    def _matches(self, words: Words) -> Iterator[tuple[Sequence[RuleUse], rules.Match]]:
        for match in rules.matches(words, self.vocabulary, self.reader, long_names=self.long_names):
            yield self._uses.get(match.rule, ()), match
        yield from (((use,), match) for use, match in self.pointer.matches(words))

    def _is_reworded(self, words: Words, span: Extent, sense: Sense) -> bool:
        """Free text that training has in other words, such as a plural, is other text."""
        if sense.source != "training" or sense.kind not in self.pointer.free_kinds:
            return False
        like = Leaf(sense.token, Role.ENTITY, sense.kind)
        spellings = words.said(span), words.said(span).replace("’", "'")
        return sense.token.lower() not in (
            self.formalism.constant(s, like).lower() for s in spellings
        )

    def look_up(self, words: Words) -> Iterator[tuple[Extent, Constant, str]]:
        """Yields the lexicon's matches, except those inside a longer one for the same constant."""
        hits_by_constant = collections.defaultdict(list)
        plain = list(phrases.spans(words, self._longest))
        signed = [((i, j + 1), f"{key} -") for (i, j), key in plain if "-" in words[j : j + 1]]
        for span, key in plain + signed:
            for sense in self.lexicon.get(key, ()):
                if not self._is_reworded(words, span, sense):
                    hits_by_constant[Constant(sense.kind, sense.token)].append((span, sense.source))
        for constant, hits in hits_by_constant.items():
            for span, source in hits:
                if not any(s != span and s[0] <= span[0] and span[1] <= s[1] for s, _ in hits):
                    yield span, constant, source
