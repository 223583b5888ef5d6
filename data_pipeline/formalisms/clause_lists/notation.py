"""Reads and writes a head with its clauses, and tells whether some pairs are in such a language."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import tree as trees
from data_pipeline.formalisms.clause_lists import keywords, order, roles
from data_pipeline.formalisms.clause_lists.keywords import SaidTokens, TokenRun
from data_pipeline.formalisms.formalism import NUMBER, check_length
from data_pipeline.formalisms.frames import Frame, Framed, Value
from data_pipeline.formalisms.literals import escape, unescape
from data_pipeline.formalisms.spacing import mostly
from data_pipeline.formalisms.tokens import STRING, Tokens
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree
from data_pipeline.sampling import evenly_spaced

# The role of a value in the head, such as `thriller` in `PLAY thriller VOLUME 3`.
OBJECT = "<object>"
# The value of a clause that has none, such as `DISTINCT`.
PRESENT = Value("true", "literal")

# How a role's values are written. A flag may have none.
Style = Literal["words", "number", "quoted", "flag"]

_BRACKET = re.compile(r"[()\[\]{}]")
_FEWEST_PAIRS, _MOST_PAIRS_TO_TRY = 20, 2000
# A role is a word or a few. A longer run of fixed tokens has a structure of its own.
_LONGEST_ROLE = 6
# The least shares of meanings with a clause, and of values that the utterances say.
_LEAST_WITH_CLAUSES, _LEAST_SAID = 0.3, 0.3
# The largest share of meanings with a label or a role that no other meaning has.
_MOST_NOVEL = 0.4
# The largest share of meanings that nest, run on or say the same clause twice.
_MOST_ODD = 0.05


class _Part(NamedTuple):
    """A head or a clause: its fixed tokens, and the text of its value."""

    fixed: TokenRun
    value: str

    @property
    def name(self) -> str:
        return " ".join(self.fixed)


@dataclasses.dataclass(frozen=True)
class ClauseLists(Framed):
    """The head is a frame's label, and each clause is an argument.

    `FILTER start gt next monday` has the role `FILTER start gt`, whose tokens are symbols, and the
    value `next monday`, which is one entity. Any tokens parse. The language has no escapes, so a
    value that spells a whole role after its first word is read as two clauses, and prints the same.

    Attributes:
        styles: Each role, and how its values are written.
        reserved: The keywords that no value holds, which also start a role that is not known.
        open_labels: The labels that a value follows, whose role is `OBJECT`.
        quotes_phrases: Whether any value of several words is quoted.
        precedences: Each (earlier, later) of two keywords, or of two roles with the same keyword.
    """

    name: ClassVar[str] = "clause_lists"

    styles: tuple[tuple[str, Style], ...] = ()
    reserved: tuple[str, ...] = ()
    open_labels: tuple[str, ...] = ()
    quotes_phrases: bool = False
    precedences: tuple[tuple[str, str], ...] = ()

    @classmethod
    def shown_by(cls, pairs: Sequence[tuple[str, str]]) -> bool:
        """Returns whether some (utterance, meaning) pairs are in such a language.

        Heads and roles must recur, nothing may nest, and the utterances must say many values.
        """
        sample = evenly_spaced(list(dict.fromkeys(pairs)), _MOST_PAIRS_TO_TRY)
        if len(sample) < _FEWEST_PAIRS:
            return False
        formalism = cls().fit_to_pairs(sample)
        read = _read(sample)
        meanings = [formalism._parts(pair.tokens) for pair in read]
        counts = collections.Counter(name for m in meanings for name in {p.name for p in m})
        novel = sum(any(counts[part.name] == 1 for part in parts) for parts in meanings)
        is_said = [
            pair.says((clause.value,)) or bool(NUMBER.fullmatch(clause.value))
            for pair, parts in zip(read, meanings, strict=True)
            for clause in parts[1:]
            if clause.value
        ]
        return (
            sum(len(parts) > 1 for parts in meanings) >= _LEAST_WITH_CLAUSES * len(sample)
            and sum(is_said) >= max(_LEAST_SAID * len(is_said), 1)
            and novel <= _MOST_NOVEL * len(sample)
            and sum(map(_is_odd, read, meanings)) <= _MOST_ODD * len(sample)
        )

    def fit_to_pairs(self, pairs: Sequence[tuple[str, str]]) -> Self:
        meanings = keywords.cut(_read(pairs))
        values = collections.defaultdict(list)
        for role, value in roles.split([clause for parts in meanings for clause in parts[1:]]):
            values[" ".join(role)].append(value.tokens)
        open_labels = set()
        for label, value in roles.split_heads([parts[0] for parts in meanings]):
            if value.tokens:
                open_labels.add(" ".join(label))
                values[OBJECT].append(value.tokens)
        all_values = [value for role in values for value in values[role]]
        held = {token for value in all_values for token in value}
        phrases = [value for value in all_values if " " in " ".join(value)]
        unordered = dataclasses.replace(
            self,
            styles=tuple((role, _style(values[role])) for role in sorted(values)),
            reserved=tuple(sorted(set(map(_keyword, values)) - held - {OBJECT})),
            open_labels=tuple(sorted(open_labels)),
            quotes_phrases=mostly(len(phrase) == 1 for phrase in phrases),
        )
        return unordered._with_order([meaning for _, meaning in pairs])

    def _with_order(self, meanings: Sequence[str]) -> Self:
        of_keywords, of_roles = [], []
        for meaning in meanings:
            clauses = self._parts(Tokens().tokenize(meaning))[1:]
            for a, b in itertools.combinations(clauses, 2):
                if a.fixed[0] == b.fixed[0]:
                    of_roles.append((a.name, b.name))
                else:
                    of_keywords.append((a.fixed[0], b.fixed[0]))
        learned = order.precedences(of_keywords) | order.precedences(of_roles)
        return dataclasses.replace(self, precedences=tuple(sorted(learned)))

    @property
    def has_calls(self) -> bool:
        return False

    def tokenize(self, meaning: str) -> list[str]:
        parts = self._parts(Tokens().tokenize(meaning))
        return [token for part in parts for token in (*part.fixed, part.value) if token]

    def parse(self, meaning: str) -> Tree:
        tokens = Tokens().tokenize(meaning)
        check_length(tokens)
        if not tokens:
            raise MeaningError("the meaning is empty")
        head, *clauses = self._parts(tokens)
        nodes = tuple(self._node(clause, clause.name) for clause in clauses)
        return Node((self._node(head, OBJECT), *nodes))

    def write(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens)

    def constant(self, value: str, like: Leaf) -> str:
        return _quoted(value) if STRING.fullmatch(like.token) else self._spelled("", Value(value))

    def frame(self, tree: Tree) -> Frame:
        head, *clauses = self._parts(Tokens().tokenize(self.write(trees.tokens(tree))))
        texts = [(OBJECT, head.value)] if head.value else []
        texts += [(clause.name, clause.value) for clause in clauses]
        return Frame(head.name, tuple((role, self._value(role, text)) for role, text in texts))

    def unframe(self, frame: Frame) -> list[str]:
        texts = [frame.label]
        for role, filler in frame.arguments:
            if role != OBJECT:
                texts.append(role)
            if isinstance(filler, Frame):
                texts += self.unframe(filler)
            else:
                texts.append(self._spelled(role, filler))
        return self.tokenize(self.write([text for text in texts if text]))

    def ordered(self, frame: Frame) -> Frame:
        remaining, arguments = list(frame.arguments), []
        while remaining:
            waiting = [sum(self._precedes(a, b) for a, _ in remaining) for b, _ in remaining]
            arguments.append(remaining.pop(waiting.index(min(waiting))))
        return frame._replace(arguments=tuple(arguments))

    def _precedes(self, a: str, b: str) -> bool:
        if OBJECT in (a, b):
            return b != OBJECT
        pair = (a, b) if _keyword(a) == _keyword(b) else (_keyword(a), _keyword(b))
        return pair in self.precedences

    @functools.cached_property
    def _styles(self) -> dict[str, Style]:
        return dict(self.styles)

    @functools.cached_property
    def _roles(self) -> set[TokenRun]:
        return {tuple(Tokens().tokenize(role)) for role in self._styles if role != OBJECT}

    @functools.cached_property
    def _role_lengths(self) -> list[int]:
        return sorted(set(map(len, self._roles)), reverse=True)

    def _parts(self, tokens: Sequence[str]) -> list[_Part]:
        """Returns the head and then the clauses."""
        end = self._next_clause(tokens, 1)
        lengths = (n for n in range(1, end) if " ".join(tokens[:n]) in self.open_labels)
        value = min(lengths, default=end)
        parts = [_Part(tuple(tokens[:value]), " ".join(tokens[value:end]))]
        while (start := end) < len(tokens):
            role = self._role(tokens, start)
            value = start + len(role)
            # The first token of a value is never a keyword, as in `where list is top hits`.
            is_flag = self._styles.get(" ".join(role), "flag") == "flag"
            end = self._next_clause(tokens, value if is_flag else value + 1)
            parts.append(_Part(role, " ".join(tokens[value:end])))
        return parts

    def _next_clause(self, tokens: Sequence[str], start: int) -> int:
        places = (at for at in range(start, len(tokens)) if any(self._possible_roles(tokens, at)))
        return next(places, len(tokens))

    def _role(self, tokens: Sequence[str], at: int) -> TokenRun:
        """Returns the longest role at a place, of those that a value follows if there are any."""
        possible = list(self._possible_roles(tokens, at))
        known = (role for role in possible if role in self._roles)
        filled = (r for r in known if not any(self._possible_roles(tokens, at + len(r))))
        return next(filled, possible[0])

    def _possible_roles(self, tokens: Sequence[str], at: int) -> Iterator[TokenRun]:
        """Yields the roles that may start at a place, the longest first."""
        for length in self._role_lengths:
            if (role := tuple(tokens[at : at + length])) in self._roles and (
                at + length < len(tokens) or self._styles[" ".join(role)] == "flag"
            ):
                yield role
        if at < len(tokens) and tokens[at] in self.reserved:
            yield (tokens[at],)

    def _node(self, part: _Part, role: str) -> Node:
        leaves = [Leaf(token, Role.SYMBOL) for token in part.fixed]
        if part.value:
            phrase = self._value(role, part.value).text
            is_marker = bool(self.marker(phrase))
            leaves.append(Leaf(part.value, Role.ENTITY, role, phrase, is_marker=is_marker))
        return Node(tuple(leaves))

    def _value(self, role: str, text: str) -> Value:
        """Reads a value. One that `_spelled` would write in another way is kept as a literal."""
        style = self._styles.get(role)
        if style == "flag" and not text:
            return PRESENT
        if style == "number" and NUMBER.fullmatch(text):
            return Value(text, "number")
        readings = [unescape(text[1:-1]), text] if STRING.fullmatch(text) else [text]
        values = (Value(r) for r in readings if self._spelled(role, Value(r)) == text)
        return next(values, Value(text, "literal"))

    def _spelled(self, role: str, value: Value) -> str:
        style = self._styles.get(role)
        if value.kind != "string":
            return "" if style == "flag" and value == PRESENT else value.text
        if style == "quoted" or (self.quotes_phrases and len(value.text.split()) > 1):
            return _quoted(value.text)
        return " ".join(value.text.split())


def _read(pairs: Sequence[tuple[str, str]]) -> list[SaidTokens]:
    read = itertools.starmap(SaidTokens.of, dict.fromkeys(pairs))
    return [pair for pair in read if pair.tokens]


def _keyword(role: str) -> str:
    return role.partition(" ")[0]


def _quoted(text: str) -> str:
    return '"' + escape(text, '"') + '"'


def _style(values: Collection[TokenRun]) -> Style:
    texts = [" ".join(value) for value in values]
    if not all(texts):
        return "flag"
    if mostly(bool(NUMBER.fullmatch(text)) for text in texts):
        return "number"
    is_quoted = [bool(STRING.fullmatch(text)) for text in texts]
    of_single_words = [bool(STRING.fullmatch(text)) for text in texts if " " not in text]
    return "quoted" if mostly(of_single_words or is_quoted) else "words"


def _is_odd(pair: SaidTokens, parts: Sequence[_Part]) -> bool:
    """Returns whether a meaning nests, runs on, or repeats a clause as a list of actions does."""
    unsaid = (t for t in pair.tokens if not (STRING.fullmatch(t) or pair.says((t,))))
    return (
        any(map(_BRACKET.search, unsaid))
        or any(len(part.fixed) > _LONGEST_ROLE for part in parts)
        or len(set(parts)) < len(parts)
    )
