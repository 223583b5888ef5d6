"""From a user's text to what the models read, and from their tokens back to the user's notation."""

import dataclasses
import json
import re
import sys
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from data_pipeline import DataSettings, InputError, text
from data_pipeline.batches.encoding import Instance
from data_pipeline.entities import Linker, Preprocessed, Raw, Reading, Situation, markers
from data_pipeline.entities.lexicon import Columns
from data_pipeline.example import Example
from data_pipeline.formalisms import Codec, Formalism, Leaf, Tree, codecs, detection, naming, tree
from data_pipeline.formalisms.frames import Framed
from data_pipeline.grounding import UNKNOWN_VALUE, Grounds, Matching, Source, Support
from data_pipeline.grounding.matching import argument
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Tools, roles
from data_pipeline.table import Table
from data_pipeline.values import Reader

_MOST_PAIRS_FOR_GROUNDS = 20_000
_MOST_PAIRS_FOR_NAMING = 1000
_MOST_PAIRS_FOR_CASE = 2000


class Faults(NamedTuple):
    """Sentences on what is wrong with a meaning. Doubts lower its confidence.

    Objections make the parser decline, unless `decode.min_confidence` is 0. Those that are also
    `weak` only lower the confidence of a parser that has a pretrained encoder to judge words by.
    """

    doubts: Sequence[str]
    objections: Sequence[str]
    weak: Sequence[str] = ()


@dataclasses.dataclass(frozen=True)
class Preprocessor:
    """Everything that training and prediction must do alike.

    Attributes:
        formalism: The language of the meanings.
        utterances: Reads the utterances.
        symbol_pattern: A regular expression that replaces the formalism's choice of symbols.
        symbol_groups: Symbols that share one tag, named after the first.
        joint_symbols: Symbols that share one tag in the meanings that have them all.
        codec: Turns a meaning's tokens into those that the parser writes, and back.
        lowercase_copies: Whether a word is lower-cased when it is copied into a meaning.
        variable_names: What the corpus calls the variables that training renames: see `naming`.
        support: The learned checks that give the doubts of `faults`.
        grounds: The learned checks that give the objections of `faults`.
        name_columns: The columns of the database whose cells are names, or None for all.
        tools: The tools that the meanings call, if their schemas are known.
        roles: The arguments of each tool, by its schema and its pairs, if the meanings are calls.
    """

    # Whether a linker is learned, which puts markers in place of the values in a question.
    links: ClassVar[bool] = True

    formalism: Formalism
    utterances: Raw = dataclasses.field(default_factory=Raw)
    symbol_pattern: str = ""
    symbol_groups: Sequence[Sequence[str]] = ()
    joint_symbols: Sequence[Sequence[str]] = ()
    codec: Codec = dataclasses.field(default_factory=Codec)
    lowercase_copies: bool = False
    variable_names: Mapping[str, str] = dataclasses.field(default_factory=dict)
    support: Support | None = None
    grounds: Grounds | None = None
    name_columns: Columns | None = None
    tools: Tools | None = None
    roles: Mapping[str, Sequence[str]] | None = None

    @classmethod
    def learn(
        cls,
        train: Sequence[Example],
        formalism: Formalism,
        utterances: Raw,
        settings: DataSettings,
        tools: Tools | None = None,
    ) -> Self:
        formalism = markers.declared(formalism, train, utterances.prefixes.values())
        symbols = settings.symbol_pattern, settings.symbol_groups, settings.joint_symbols
        lowercase = _lowercases_names(train)
        plain = cls(formalism, utterances, *symbols, lowercase_copies=lowercase, tools=tools)
        meanings = (plain.instance(pair).tokens for pair in train)
        codec = codecs.learn(meanings, formalism, settings)
        trees = (
            formalism.parse(pair.meaning) for pair in evenly_spaced(train, _MOST_PAIRS_FOR_NAMING)
        )
        names = naming.learn(
            (meaning, utterances.canonical(meaning, formalism)) for meaning in trees
        )
        learned = dataclasses.replace(
            plain, codec=codec, variable_names=names, roles=_roles(train, formalism, tools)
        )
        return learned._with_checks(evenly_spaced(train, _MOST_PAIRS_FOR_GROUNDS))

    def _with_checks(self, train: Sequence[Example]) -> Self:
        """Returns the preprocessor with `support` and `grounds` learned from some pairs."""
        pairs = [(pair, self.canonical(pair)) for pair in train]
        linker = self.utterances.linker
        if linker:
            reader = linker.reader
        else:
            reader = Reader.learn(
                [(pair.utterance, " ".join(tree.tokens(meaning))) for pair, meaning in pairs]
            )
        matchings = [self._of_a_pair(*pair, reader) for pair in pairs]
        grounds = Grounds.learn(matchings)
        if isinstance(self.utterances, Preprocessed):  # Its pairs do not show how values are said.
            return dataclasses.replace(self, grounds=grounds)
        support = Support.learn(matchings, reader, grounds.closed_sets.values())
        checked = dataclasses.replace(self, support=support, grounds=grounds)
        if not linker:
            return checked
        withheld = {leaf.token for pair in pairs for leaf in checked._withheld(*pair)}
        said = {leaf.token for m in matchings for leaf, spans in m.places.items() if spans}
        return checked.with_linker(linker.without_constants(withheld - said))

    @property
    def description(self) -> str:
        """What is done to an utterance, for the log."""
        return str(self.utterances)

    def parse(self, meaning: str) -> Tree:
        return self._with_symbols(self.formalism.parse(meaning))

    def _with_symbols(self, meaning: Tree) -> Tree:
        return tree.with_symbols(meaning, self.symbol_pattern) if self.symbol_pattern else meaning

    def with_linker(self, linker: Linker) -> Self:
        utterances = dataclasses.replace(self.utterances, linker=linker)
        return dataclasses.replace(self, utterances=utterances)

    def for_raw_questions(self) -> Self:
        raw = Raw(self.utterances.normalizer, self.utterances.linker, self.utterances.synonyms)
        return dataclasses.replace(self, utterances=raw)

    def check_table(self, table: object) -> None:
        """Raises `InputError` if a table is given and not wanted, or wanted and not given."""
        if table is not None:
            raise InputError("this run was not trained on tables, so it takes none")

    def readings(
        self, utterance: str, table: Table | None = None, known: Container[str] | None = None
    ) -> list[Reading]:
        """Returns the likely ways to link an utterance, with the words that the models read."""
        return self.utterances.readings(utterance, known)

    def filler(self, word: str, length: int) -> Reading:
        """Returns a reading that only has the right shape, for compiling ahead."""
        return Reading((word,) * length, (word,) * length, {}, 0.0)

    def copy(self, word: str) -> str:
        """Returns the token that a word as typed becomes, if the parser copies it."""
        return word.lower() if self.lowercase_copies else word

    def question(self, reading: Reading) -> Instance:
        """Returns what the models read of one of `readings`."""
        pairs = zip(reading.words, reading.surface, strict=True)
        copies = (w if w in reading.constants else self.copy(typed) for w, typed in pairs)
        interned = tuple(map(sys.intern, copies))
        return Instance(reading.words, (), copies=interned, situation=reading.situation)

    def canonical(self, example: Example) -> Tree:
        """Returns a pair's meaning, with its variables and spellings as for training."""
        return self.utterances.canonical(self.parse(example.meaning), self.formalism)

    def linked(self, example: Example, *, held_out: bool = False) -> tuple[Reading, Tree]:
        """Returns a pair with markers, and with its words as typed."""
        meaning = self.canonical(example) if held_out else self.learnable(example)
        return self.utterances.link(example.utterance, meaning, held_out=held_out)

    def learnable(self, example: Example) -> Tree:
        """Returns the `canonical` meaning, with `UNKNOWN_VALUE` for what must not be remembered."""
        meaning = self.canonical(example)
        withheld = self._withheld(example, meaning)

        def masked(leaf: Leaf) -> Leaf:
            if leaf not in withheld:
                return leaf
            token = self.formalism.constant(UNKNOWN_VALUE, leaf)
            return dataclasses.replace(leaf, token=token, phrase=UNKNOWN_VALUE)

        return tree.map_leaves(meaning, masked) if withheld else meaning

    def _withheld(self, example: Example, meaning: Tree) -> Collection[Leaf]:
        """Returns the values of the arguments that no pair says, such as a user's account."""
        if not self.grounds or isinstance(self.utterances, Preprocessed):  # It is left as it is.
            return ()
        unlearnable = self.grounds.unlearnable
        return [leaf for leaf in tree.entities(meaning) if argument(leaf) in unlearnable]

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        """Prepares a pair. Its meaning settles how its entities link, unless it is held out."""
        reading, meaning = self.linked(example, held_out=held_out)
        question = self.question(self.utterances.normalized(reading))
        words, tokens = question.words, self.codec.encode(tree.tokens(meaning))
        symbols = self.symbols(meaning, tokens)
        tags, entities = self.tags(tree.symbols(meaning)), tree.entities(meaning)
        links = {
            (position, tags[entity.implies])
            for entity in entities
            if tags.get(entity.implies) in symbols
            for position in self._positions(entity, words)
        }
        return dataclasses.replace(
            question,
            tokens=tuple(map(sys.intern, tokens)),
            symbols=symbols,
            meaning=meaning,
            situation=Situation(example.now),
            links=tuple(sorted(links)),
            markers=tuple(
                (e.token, e.phrase) for e in entities if e.is_marker and e.phrase in words
            ),
        )

    def symbols(self, meaning: Tree, written: Collection[str]) -> tuple[str, ...]:
        """Returns the tagger's symbol set: the tags of the symbols that the parser has to write.

        A symbol that the codec drops and restores, such as a table in a join, needs no word.
        """
        tags = self.tags(tree.symbols(meaning))
        return tuple(dict.fromkeys(tag for symbol, tag in tags.items() if symbol in written))

    def tags(self, symbols: Sequence[str]) -> dict[str, str]:
        """Returns the tag that stands for each symbol of one meaning."""
        joint = [group for group in self.joint_symbols if set(group) <= set(symbols)]
        merged = {symbol: group[0] for group in [*self.symbol_groups, *joint] for symbol in group}
        return {symbol: merged.get(symbol, symbol) for symbol in symbols}

    def write(self, tokens: Sequence[str], constants: Mapping[str, str]) -> str:
        """Returns a decoded meaning in the user's notation, with constants back for markers."""
        return self.formalism.write(
            [constants.get(token, token) for token in self.codec.decode(tokens)]
        )

    def unlinked(self, meaning: Tree, constants: Mapping[str, str]) -> Tree:
        """Returns a tree that a family built, with constants back for markers."""
        if constants:  # The formalism tells a constant's kind and phrase from its token and place.
            tokens = [constants.get(token, token) for token in tree.tokens(meaning)]
            meaning = self.formalism.assemble(tokens)
        return self._with_symbols(meaning)

    def faults(self, reading: Reading, meaning: Tree, sources: Sequence[Source] = ()) -> Faults:
        """Checks a meaning, which has its constants and no markers, against its question."""
        matching = Matching.of(reading.text, meaning, self._reader, self.utterances, sources)
        doubts = self.support.doubts(matching) if self.support else []
        if not self.grounds:
            return Faults(doubts, [])
        ignored = self.grounds.ignored(matching)
        weak = [sentence for sentence, is_weak in ignored.items() if is_weak]
        return Faults(doubts, [*ignored, *self.grounds.made_up(matching)], weak)

    def _of_a_pair(self, example: Example, meaning: Tree, reader: Reader) -> Matching:
        sources = list(self._sources(example, meaning, reader))
        return Matching.of(example.utterance, meaning, reader, self.utterances, sources)

    def _sources(self, example: Example, meaning: Tree, reader: Reader) -> Iterable[Source]:
        """Returns what a family can make of a training pair's words that `Matching` cannot."""
        return ()

    @property
    def _reader(self) -> Reader:
        source = self.support or self.utterances.linker
        return source.reader if source else Reader()

    def named(self, meaning: Tree) -> Tree:
        """Returns a canonical meaning with its variables and aliases as the corpus writes them."""
        names = self.variable_names
        return naming.restore(meaning, names, self.formalism) if names else meaning

    def to_json(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        utterances = fields.pop("utterances")
        return fields | {
            "formalism": self.formalism.to_json(),
            "codec": self.codec.to_json(),
            "support": self.support and self.support.to_json(),
            "grounds": self.grounds and self.grounds.to_json(),
            "tools": self.tools and self.tools.to_json(),
            "normalizer": dataclasses.asdict(utterances.normalizer),
            "linker": utterances.linker and json.loads(utterances.linker.to_json()),
            "synonyms": utterances.synonyms,
            "preprocessed": isinstance(utterances, Preprocessed),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = dict(saved)
        linker = fields.pop("linker")
        fields["utterances"] = (Preprocessed if fields.pop("preprocessed") else Raw)(
            text.Normalizer(**fields.pop("normalizer")),
            linker and Linker.from_json(json.dumps(linker)),
            fields.pop("synonyms", {}),
        )
        fields["formalism"] = detection.from_json(saved["formalism"])
        fields["codec"] = codecs.from_json(saved["codec"])
        fields["support"] = saved.get("support") and Support.from_json(saved["support"])
        fields["grounds"] = saved.get("grounds") and Grounds.from_json(saved["grounds"])
        fields["tools"] = saved.get("tools") and Tools.from_json(saved["tools"])
        return cls(**fields)

    def _positions(self, entity: Leaf, words: tuple[str, ...]) -> set[int]:
        """Returns the words that say an entity: its marker, or its name, stemmed or not."""
        name = tuple(text.tokenize(entity.phrase))
        return {
            position
            for phrase in (name, tuple(map(self.utterances.normalizer, name)))
            for span in text.find_phrase(phrase, words)
            for position in range(*span)
        }


def _roles(
    train: Sequence[Example], formalism: Formalism, tools: Tools | None
) -> dict[str, list[str]] | None:
    if not (isinstance(formalism, Framed) and formalism.has_calls):
        return None
    trees = formalism.parseable({pair.meaning for pair in train})
    return roles.learn(map(formalism.frame, trees), tools)


def _lowercases_names(train: Sequence[Example]) -> bool:
    """Returns whether a meaning more often has a word of its question lower-cased than as typed."""
    votes = 0
    for pair in evenly_spaced(train, _MOST_PAIRS_FOR_CASE):
        written = set(re.findall(r"\w+", pair.meaning))
        words = re.findall(r"\w+", pair.utterance)
        votes += sum((word.lower() in written) - (word in written) for word in words)
    return votes >= 0
