"""Puts typed markers in place of an utterance's entities."""

import dataclasses
import itertools
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

from data_pipeline import InputError
from data_pipeline.entities import lattice, revision, rules, scoring
from data_pipeline.entities.cells import Cells
from data_pipeline.entities.finder import Finder, Sense
from data_pipeline.entities.lattice import Constant, NameMention
from data_pipeline.entities.lexicon import Entry
from data_pipeline.entities.markers import Marker
from data_pipeline.entities.pointing import SpanFinder
from data_pipeline.entities.situation import Situation
from data_pipeline.formalisms import Leaf, Role, Tree, detection
from data_pipeline.formalisms.tree import entities, map_leaves, tokens
from data_pipeline.table import Table
from data_pipeline.text import Span, Words
from data_pipeline.values import Reader

_FORMAT_VERSION = 1
_PATHS_PER_READING = 4
# A reading this much less likely than the best is not worth a parse.
_LOG_PRIOR_RANGE = 7.0


@dataclasses.dataclass(frozen=True)
class Reading:
    """One way to link an utterance.

    Attributes:
        words: The words, with a marker in place of each entity's phrase. A linker gives them as
            typed, and `Raw.readings` then lower-cases and stems them.
        surface: The user's own text for each of `words`.
        constants: The meaning token that each marker stands for.
        log_prior: The log probability of this reading, before any parser has seen it.
        columns: The columns of the question's own table, as tokens.
        text: The utterance, for a parser that points at its characters.
        spans: Where each marker's phrase is in the utterance, by the marker's token.
        table: The question's own.
        cells: What its rows tell, if the models read that.
        situation: When it was said, and which names existed then.
    """

    words: tuple[str, ...]
    surface: tuple[str, ...]
    constants: Mapping[str, str]
    log_prior: float
    columns: tuple[str, ...] = ()
    text: str = ""
    spans: Mapping[str, Span] = dataclasses.field(default_factory=dict)
    table: Table | None = None
    cells: Cells | None = None
    situation: Situation = dataclasses.field(default_factory=Situation)


@dataclasses.dataclass(frozen=True)
class Linker:
    """Finds entities, and weighs each by its context. `learn_linker` makes one."""

    _finder: Finder = dataclasses.field(repr=False)
    _weights: Mapping[str, float] = dataclasses.field(repr=False)
    # For the kinds whose markers a meaning does not write bare, a pattern such as '"{}"'.
    _spellings: Mapping[str, str] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def prefixes(self) -> Mapping[str, str]:
        """Each kind that is linked, with the text before the number in its markers."""
        return self._finder.prefixes

    @property
    def reader(self) -> Reader:
        return self._finder.reader

    def names(self, words: Words) -> Iterator[tuple[tuple[int, int], str]]:
        """Yields each run of words that the lexicon has, with its token.

        It leaves out an alias of a date, an amount or an identifier. "Tomorrow" named one day in
        training, and names another now.
        """
        for span, constant, source in self._finder.look_up(words):
            if source != "alias" or not re.search(r"[\d@]", constant.token):
                yield span, constant.token

    def with_entries(self, entries: Sequence[Entry]) -> Self:
        """Returns the linker with more names."""
        return dataclasses.replace(self, _finder=revision.with_entries(self._finder, entries))

    def without_constants(self, tokens: Collection[str]) -> Self:
        """Returns the linker as if no training pair had some constants."""
        return self._forgetting(revision.without_constants(self._finder, tokens))

    def exported(self, *, has_database: bool) -> Self:
        """Returns the linker without the free text of its pairs, or the cells of a database."""
        linker = self._forgetting(revision.without_prose(self._finder))
        if not has_database:
            return linker
        # The weights quote only cells that a pair has, and serve again once those are read.
        return dataclasses.replace(linker, _finder=revision.without_cells(linker._finder))

    def _forgetting(self, finder: Finder) -> Self:
        """Takes a finder with fewer names, and drops the weights that quote the others."""
        lost = [
            (key, sense.token)
            for key, senses in self._finder.lexicon.items()
            for sense in senses
            if sense not in finder.lexicon.get(key, ())
        ]
        weights = scoring.forgetting(self._weights, lost)
        return dataclasses.replace(self, _finder=finder, _weights=weights)

    def readings(self, words: Sequence[str], limit: int = 4) -> list[Reading]:
        """Returns from one to `limit` readings with different constants, best first."""
        scores = self._scores(words := Words(words), self._finder.mentions(words))
        total = lattice.log_partition(scores)
        # Paths that differ only in how many words a marker takes in are one reading.
        merged: dict[tuple[Constant, ...], lattice.Path] = {}
        for path in lattice.best_paths(scores, _PATHS_PER_READING * limit):
            key = tuple(dict.fromkeys(mention.constant for mention in path.mentions))
            if best := merged.get(key):
                path = best._replace(score=lattice.log_add(best.score, path.score))
            merged[key] = path
        paths = sorted(merged.values(), key=lambda path: -path.score)[:limit]
        return [
            self._reading(words, mentions, self._markers(mentions, words), min(score - total, 0.0))
            for score, mentions in paths
            if score > paths[0].score - _LOG_PRIOR_RANGE
        ]

    def anonymize(self, words: Sequence[str], tree: Tree) -> tuple[Reading, Tree]:
        """Returns the reading that agrees with the gold `tree`, and the tree with its markers."""
        gold = {Constant(leaf.kind, leaf.token) for leaf in entities(tree)}
        candidates = self._finder.mentions(words := Words(words))
        mentions: Sequence[NameMention] = sorted(m for m in candidates if m.constant in gold)
        overlap = any(a.span[1] > b.span[0] for a, b in itertools.pairwise(mentions))
        if overlap or len({mention.constant for mention in mentions}) < len(mentions):
            mentions = lattice.align(self._scores(words, candidates), gold)
        markers = self._markers(mentions, [*words, *tokens(tree)])
        # One mention can serve several kinds, as a value compared with two columns does.
        by_token = {constant.token: constant for constant in markers}

        def mark(leaf: Leaf) -> Tree:
            if leaf.role is not Role.ENTITY or leaf.token not in by_token:
                return leaf
            exact = Constant(leaf.kind, leaf.token)
            constant = exact if exact in markers else by_token[leaf.token]
            marker = markers[constant]
            token = self._spell(marker, constant)
            return dataclasses.replace(leaf, token=token, phrase=marker, is_marker=True)

        return self._reading(words, mentions, markers, 0.0), map_leaves(tree, mark)

    def to_json(self) -> str:
        """Returns the text from which `from_json` rebuilds this linker."""
        finder = self._finder
        fields = {
            "format_version": _FORMAT_VERSION,
            "formalism": finder.formalism.to_json(),
            "prefixes": finder.prefixes,
            "spellings": self._spellings,
            "lexicon": finder.lexicon,
            "rules": finder.rule_uses,
            "vocabulary": sorted(finder.vocabulary),
            "reader": dataclasses.asdict(finder.reader),
            "pointer": finder.pointer.to_json(),
            "weights": self._weights,
        }
        return json.dumps(fields, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Rebuilds a linker from the text that `to_json` returned."""
        try:
            fields = json.loads(text)
            if (version := fields["format_version"]) != _FORMAT_VERSION:
                raise ValueError(f"format {version} needs a newer semtag-jax")
            finder = Finder(
                detection.from_json(fields["formalism"]),
                fields["prefixes"],
                {key: [Sense(*row) for row in rows] for key, rows in fields["lexicon"].items()},
                [rules.RuleUse(*row) for row in fields["rules"]],
                frozenset(fields["vocabulary"]),
                Reader(**(fields.get("reader") or {})),
                SpanFinder.from_json(*fields.get("pointer", ())),
            )
            return cls(finder, fields["weights"], fields["spellings"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"the saved entity linker cannot be read ({error}). "
                "Copy the run folder again, or train again."
            ) from error

    def _scores(self, words: Sequence[str], mentions: Sequence[NameMention]) -> lattice.Scores:
        described = scoring.features(words, mentions, self._finder.pointer)
        return scoring.score(described, self._weights)

    def _markers(
        self, mentions: Sequence[NameMention], texts: Collection[str]
    ) -> dict[Constant, str]:
        """Numbers each kind's constants in order, passing over markers that are among `texts`."""
        taken = {text.lower() for text in texts}
        markers = {}
        for constant in dict.fromkeys(mention.constant for mention in mentions):
            markers[constant] = Marker.fresh(self.prefixes[constant.kind], taken).word
            taken.add(markers[constant])
        return markers

    def _spell(self, marker: str, constant: Constant) -> str:
        return self._spellings.get(constant.kind, "{}").format(marker)

    def _reading(
        self,
        words: Words,
        mentions: Sequence[NameMention],
        markers: Mapping[Constant, str],
        log_prior: float,
    ) -> Reading:
        marked, surface, spans = list(words), list(words), {}
        for mention in reversed(mentions):
            (start, end), constant, _ = mention
            marked[start:end] = [markers[constant]]
            surface[start:end] = [words.said(mention.span)]
            spans[self._spell(markers[constant], constant)] = _span(mention, words)
        constants = {
            name: constant.token
            for constant, marker in markers.items()
            for name in (marker, self._spell(marker, constant))
        }
        return Reading(tuple(marked), tuple(surface), constants, log_prior, (), words.text, spans)


def _span(mention: NameMention, words: Words) -> Span:
    """Returns the characters that say a value: without its quotes, and with its final marks."""
    (first, last), constant, sources = mention
    is_quoted = rules.SPAN in sources and any(m.span == (first, last) for m in rules.quoted(words))
    is_quoted |= rules.QUOTED in sources
    start, end = words.characters((first + is_quoted, last - is_quoted))
    end = len(words.text.rstrip()) if rules.SPAN_WITH_MARKS in sources else end
    return Span(constant.kind, words.text[start:end], start, end)
