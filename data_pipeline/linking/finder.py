"""Finds every span of an utterance that may be an entity."""

import collections
import dataclasses
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.formalisms import Formalism, Leaf, Role
from data_pipeline.linking import markers, phrases, rules
from data_pipeline.linking.lattice import Constant, Mention

CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "typed": str,
    "title": str.title,
}


class Sense(NamedTuple):
    """What a phrase may stand for, and who says so: "training", "entry" or "alias"."""

    kind: str
    token: str
    source: str


class RuleUse(NamedTuple):
    """A rule's values are constants of `kind`, in this letter case and written `like` a token."""

    rule: str
    kind: str
    like: str
    case: str

    def constant(self, value: str, formalism: Formalism) -> Constant:
        like = Leaf(self.like, Role.ENTITY, self.kind)
        return Constant(self.kind, formalism.constant(CASES[self.case](value), like))


@dataclasses.dataclass(frozen=True)
class Finder:
    """A lexicon and rules.

    Attributes:
        formalism: Writes the values that rules find.
        prefixes: Each kind that is linked, with the text before the number in its markers.
        lexicon: The senses of each phrase, by `phrases.phrase_key`.
        rule_uses: Which rules serve which kinds.
        vocabulary: The keys of the training words. Any other word may be a name.
        whole_names: Whether a new name runs on over hyphens, and past three words.
    """

    formalism: Formalism
    prefixes: Mapping[str, str]
    lexicon: Mapping[str, Sequence[Sense]]
    rule_uses: Sequence[RuleUse]
    vocabulary: frozenset[str]
    whole_names: bool = False

    @functools.cached_property
    def _longest(self) -> int:
        return max((key.count(" ") + 1 for key in self.lexicon), default=0)

    @functools.cached_property
    def _markers(self) -> set[str]:
        return markers.series(self.prefixes.values())

    def mentions(self, words: Sequence[str], unseen: Collection[Constant] = ()) -> list[Mention]:
        """Returns the candidates, as if training had not shown the `unseen` constants.

        Such a constant is found by its phrase only if no rule finds it.
        """
        sources: dict[tuple[phrases.Span, Constant], list[str]] = collections.defaultdict(list)
        for match in rules.matches(words, self.vocabulary, whole_names=self.whole_names):
            for use in self.rule_uses:
                if use.rule == match.rule:
                    sources[match.span, use.constant(match.value, self.formalism)] += [match.form]
        hidden = {constant for _, constant in sources if constant in unseen}
        for span, constant, source in self._look_up(words):
            if source == "entry" or constant not in hidden:
                sources[span, constant] += [source]
        marked = [position for position, word in enumerate(words) if word in self._markers]
        return [
            Mention(span, constant, tuple(dict.fromkeys(names)))
            for (span, constant), names in sources.items()
            if constant.kind in self.prefixes and not any(span[0] <= m < span[1] for m in marked)
        ]

    def _look_up(self, words: Sequence[str]) -> Iterator[tuple[phrases.Span, Constant, str]]:
        """Yields the lexicon's matches, except those inside a longer one for the same constant."""
        found = collections.defaultdict(list)
        plain = list(phrases.spans(words, self._longest))
        signed = [((i, j + 1), f"{key} -") for (i, j), key in plain if "-" in words[j : j + 1]]
        for span, key in plain + signed:
            for kind, token, source in self.lexicon.get(key, ()):
                found[Constant(kind, token)].append((span, source))
        for constant, hits in found.items():
            for span, source in hits:
                if not any(s != span and s[0] <= span[0] and span[1] <= s[1] for s, _ in hits):
                    yield span, constant, source
