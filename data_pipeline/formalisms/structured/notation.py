"""What JSON and calls share: all but how they spell a value."""

import abc
import collections
import contextlib
import dataclasses
import functools
import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import tree as trees
from data_pipeline.formalisms.brackets import nest, sequence, split, token_of
from data_pipeline.formalisms.formalism import check_length
from data_pipeline.formalisms.frames import Frame, Framed, Value
from data_pipeline.formalisms.spacing import mostly
from data_pipeline.formalisms.structured.layout import LIST, Layout
from data_pipeline.formalisms.structured.syntax import CLOSERS, Data, DataReader, Invocation, spell
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree
from data_pipeline.sampling import evenly_spaced

NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,200})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")
_MARKS = frozenset("()[]{},;:=")


@dataclasses.dataclass(frozen=True)
class Structured(Framed):
    """Labels, keys and constants are symbols. Other values are entities, whose kind is their role.

    Attributes:
        spaced: The places that have a space: ",_" is after a comma, and "_}" before a brace.
        escapes_unicode: Whether strings are written in ASCII.
        wrapped: Whether a single call stands in a list.
        lists: See `Layout`.
    """

    token: ClassVar[re.Pattern[str]]
    constants: ClassVar[Mapping[str, bool | None]]

    spaced: tuple[str, ...] = (",_", ":_", ";_")
    escapes_unicode: bool = False
    wrapped: bool = False
    lists: tuple[tuple[str, str], ...] = ()

    @functools.cached_property
    def layout(self) -> Layout:
        return Layout(None, frozenset(self.lists))

    @abc.abstractmethod
    def quote(self, text: str) -> str:
        """Returns the string literal for any text, on one line."""

    @abc.abstractmethod
    def unquote(self, token: str) -> str | None:
        """Returns the text of a string literal, or None for any other token."""

    def is_literal(self, token: str) -> bool:
        """Returns whether a word that is no number is a value without quotes."""
        return token in self.constants or bool(self.marker(token))

    def tokenize(self, meaning: str) -> list[str]:
        return self.token.findall(meaning)

    def parse(self, meaning: str) -> Tree:
        return self.assemble(self.tokenize(meaning))

    def assemble(self, tokens: Sequence[str]) -> Tree:
        check_length(tokens)
        return sequence(nest(list(self._leaves(tokens)), CLOSERS, _inside))

    def write(self, tokens: Sequence[str]) -> str:
        places = itertools.starmap(_place, itertools.pairwise(tokens))
        gaps = [" " if not place or place in self.spaced else "" for place in places]
        return "".join(token + gap for token, gap in zip(tokens, [*gaps, ""], strict=False))

    def fit(self, meanings: Sequence[str]) -> Self:
        meanings = list(dict.fromkeys(meanings))
        spaces = collections.defaultdict(list)
        for meaning in evenly_spaced(meanings, 1000):
            for left, right in itertools.pairwise(self.token.finditer(meaning)):
                gap = meaning[left.end() : right.start()]
                # A meaning that was indented over several lines is printed on one.
                is_space = left[0] in ",;" if "\n" in gap else bool(gap)
                spaces[_place(left[0], right[0])].append(is_space)
        unseen = set(self.spaced) - spaces.keys()
        data = list(self.read_all(meanings))
        return dataclasses.replace(
            self,
            spaced=tuple(sorted(unseen | {p for p, seen in spaces.items() if p and mostly(seen)})),
            escapes_unicode=mostly(
                token.isascii() for token, text in self.strings(meanings) if not text.isascii()
            ),
            wrapped=mostly(
                isinstance(d, list) for d in data if not isinstance(d, list) or len(d) < 2
            ),
            lists=self.layout.learn_lists(data),
        )

    def fit_to_schemas(
        self,
        meanings: Sequence[str],
        names: Collection[str],
        is_list: Mapping[tuple[str, str], bool],
    ) -> Self:
        """Returns the fitted formalism for calls of the tools with these names.

        `is_list` says of each (label, role) that the schemas know whether it holds an array.
        """
        lists = {place for place in is_list if is_list[place]}
        single = {("", role) for (_, role), holds_list in is_list.items() if not holds_list}
        learned = set(self.layout.learn_lists(self.read_all(meanings))) - single
        return dataclasses.replace(self, lists=tuple(sorted(lists | learned)))

    def normal_form(self, tree: Tree) -> str:
        """Ignores the order of keys, and how strings are quoted and escaped."""

        def spelling(leaf: Leaf) -> str:
            text = self.unquote(leaf.token)
            return leaf.token if text is None else repr(text)

        return trees.normal_form(tree, spelling)

    def data(self, tree: Tree) -> Any:
        return self._plain(self._reader(trees.tokens(tree)).meaning())

    def constant(self, value: str, like: Leaf) -> str:
        if self.unquote(like.token) is not None:
            return self.quote(value)
        return self._encode(Value(value, "number" if NUMBER.fullmatch(like.token) else "literal"))

    def frame(self, tree: Tree) -> Frame:
        return self._frame(self._reader(trees.tokens(tree)).meaning())

    def unframe(self, frame: Frame) -> list[str]:
        data = self.layout.data(frame)
        return spell([data] if self.wrapped and not isinstance(data, list) else data, self._encode)

    def read_all(self, meanings: Iterable[str]) -> Iterator[Data]:
        """Yields the data of those meanings that are well formed."""
        for meaning in meanings:
            with contextlib.suppress(MeaningError):
                yield self._reader(self.tokenize(meaning)).meaning()

    def strings(self, meanings: Iterable[str]) -> list[tuple[str, str]]:
        """Returns the (token, text) of each distinct string."""
        tokens = {token for meaning in meanings for token in self.tokenize(meaning)}
        return [(token, text) for token in tokens if (text := self.unquote(token)) is not None]

    def _reader(self, tokens: Sequence[str]) -> DataReader:
        return DataReader(tokens, self._decode, has_calls=self.layout.shapes is None)

    def _decode(self, token: str) -> Value | None:
        if (text := self.unquote(token)) is not None:
            return Value(text)
        if NUMBER.fullmatch(token):
            return Value(token, "number")
        return Value(token, "literal") if self.is_literal(token) else None

    def _encode(self, value: Value) -> str:
        """Quotes all that would not be one value without quotes."""
        if value.kind != "string":
            bare = re.sub(r"^(-?)0+(?=[0-9])", r"\1", value.text)
            if NUMBER.fullmatch(bare):
                return bare
        is_bare = value.kind == "literal" and self.is_literal(value.text)
        return value.text if is_bare else self.quote(value.text)

    def _frame(self, data: Data) -> Frame:
        frame = self.layout.frame(data)
        assert isinstance(frame, Frame)
        match frame:
            case Frame(label, ((_, Frame() as call),)) if LIST == label != call.label:
                return call if self.wrapped else frame._replace(label="")
        # No call at all is a meaning of its own, and keeps its label.
        return frame._replace(label="") if frame.label == LIST and frame.arguments else frame

    def _plain(self, data: Data) -> Any:
        if isinstance(data, Invocation):
            return {"name": data.name, "arguments": self._plain(data.arguments)}
        if isinstance(data, list):
            return [self._plain(item) for item in data]
        if isinstance(data, dict):
            return {key: self._plain(item) for key, item in data.items()}
        if data.kind == "number":
            return json.loads(data.text)
        return self.constants.get(data.text, data.text) if data.kind == "literal" else data.text

    def _leaves(self, tokens: Sequence[str]) -> Iterator[Leaf]:
        reader = self._reader(tokens)
        frames = self._frame(reader.meaning()).walk()
        roles = {id(filler): role for frame in frames for role, filler in frame.arguments}
        heads = {at for at, value in reader.values.items() if id(value) not in roles}
        wrappers = {shape.wrapper[-1:] for shape in (self.layout.shapes or {}).values()}
        keys = [""]  # That of the current value, at each depth.
        padded = [*tokens, "", ""]
        for at, token in enumerate(tokens):
            if token in CLOSERS:
                keys.append(keys[-1] if token == "[" else "")
            elif token in CLOSERS.values():
                keys.pop()
            if padded[at + 1] in (":", "="):
                keys[-1] = token
                wraps = padded[at + 2] == "{" and (self.unquote(token),) in wrappers
                yield Leaf(token, Role.SYNTAX if wraps or at + 2 in heads else Role.SYMBOL)
            elif at in heads or at not in reader.values or token in self.constants:
                yield Leaf(token, Role.SYNTAX if token in _MARKS else Role.SYMBOL)
            else:
                value = reader.values[at]
                yield self._entity(token, value, roles[id(value)] or "item", keys[-1])

    def _entity(self, token: str, value: Value, role: str, key: str) -> Leaf:
        is_marker = bool(self.marker(value.text))
        is_name = value.kind == "literal" and not is_marker
        phrase = value.text.replace("_", " ") if is_name else value.text
        return Leaf(token, Role.ENTITY, role, phrase, key, is_marker=is_marker)


def _place(left: str, right: str) -> str:
    """Names the gap between two tokens. One that has no name always has a space."""
    if CLOSERS.get(left) == right:
        return left + right
    if left in _MARKS and left not in CLOSERS.values():
        return f"{left}_"
    return f"_{right}" if right in _MARKS else ""


def _inside(opener: Leaf, items: list[Tree]) -> Tree:
    """Returns a bracket's content, in which what has a key may come in any order."""
    parts = split(items, ",") if items else []
    keyed = [Node(tuple(part)) for part in parts if {":", "="} & set(map(token_of, part))]
    plain = [sequence(part) for part in parts[: len(parts) - len(keyed)]]
    return Node((*plain, Node(tuple(keyed), ",", commutative=True)) if keyed else tuple(plain), ",")
