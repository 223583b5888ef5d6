"""Labelled brackets, square or round, with all of the utterance's words as leaves or without.

[IN:SET_TIMER count down [SL:LENGTH ten minutes ] please ]
(ORDER (DRINK (SIZE small) (KIND mint tea)))
"""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms.brackets import nest, sequence
from data_pipeline.formalisms.formalism import check_length
from data_pipeline.formalisms.frames import WORDS, Frame, Framed, Value, several
from data_pipeline.formalisms.spacing import mostly
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree

_START = re.compile(r"\s*[\[(]\s*[^\W\d][\w:.$/-]*[\s\[\]()]")
_CAPITALISED = re.compile(r"\s*(\[|\(\s*(?!SELECT\b)[A-Z])")
_PROSE = re.compile(r"\w \w+ \w+ \(|\) \w+ \w")
_VARIABLE = re.compile(r"\(\s*_?(?i:lambda)\b|\(\s*\S+\s+(\$\w+)\b.*\1\b")
# Numeric character references, as in XML. A backslash would not do: corpora have it as a word.
_REFERENCE = re.compile(r"&#([1-3]?[0-9]{1,4});")
_UNSAFE = rf"(?={_REFERENCE.pattern})&|[^\S ]|[\0-\x1f\x7f]|(?<!\S) | (?!\S)"


@dataclasses.dataclass(frozen=True)
class LabelledBrackets(Framed):
    """A bracket and its label are one symbol. The words that fill a slot are one entity.

    Attributes:
        brackets: The opening and the closing mark.
        open_gap: What stands between a bracket and its label.
        close_gap: What stands before a closing bracket.
        has_words: See `keeps_words`.
        intents: The labels, each up to its colon, whose own words are no value.
    """

    name: ClassVar[str] = "brackets"
    brackets: str = "[]"
    open_gap: str = ""
    close_gap: str = " "
    has_words: bool = True
    intents: tuple[str, ...] = ("IN",)

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return bool(_START.match(meaning))

    @classmethod
    def suits(cls, meanings: Sequence[str]) -> bool:
        """λ-calculus parses too, but has variables, predicates in lower case, and no prose."""
        capitalised, prose, variables = (
            sum(map(bool, map(find, meanings)))
            for find in (_CAPITALISED.match, _PROSE.search, _VARIABLE.search)
        )
        return 3 * max(capitalised, prose) > len(meanings) >= 20 * variables

    @classmethod
    def variants(cls) -> list[Self]:
        return [cls("[]"), cls("()")]

    @property
    def keeps_words(self) -> bool:
        return self.has_words

    def tokenize(self, meaning: str) -> list[str]:
        return [leaf.token for leaf in self._leaves(self._split(meaning))]

    def parse(self, meaning: str) -> Tree:
        return self.assemble(self._split(meaning))

    def assemble(self, tokens: Sequence[str]) -> Tree:
        leaves = list(self._leaves(tokens))
        tokens = [leaf.token for leaf in leaves]
        check_length(tokens)
        opener, closer = tuple(self.brackets)
        if opener in tokens:
            raise MeaningError(f"the '{opener}' at token {tokens.index(opener) + 1} has no label")
        roots = nest(
            leaves,
            {token: closer for token in tokens if token[0] == opener},
            lambda _, items: Node(tuple(items), commutative=not self.has_words),
        )
        if not roots or not all(isinstance(root, Node) for root in roots):
            raise MeaningError(f"expected {opener}LABEL … {closer} around the whole meaning")
        return sequence(roots)

    def write(self, tokens: Sequence[str]) -> str:
        opener, closer = tuple(self.brackets)
        text = " ".join(tokens).replace(opener, opener + self.open_gap)
        return text.replace(f" {closer}", self.close_gap + closer)

    def fit(self, meanings: Sequence[str]) -> Self:
        is_round = mostly(meaning.lstrip().startswith("(") for meaning in meanings)
        opener, closer = brackets = "()" if is_round else "[]"
        text = " ".join(meanings)
        plain = dataclasses.replace(
            self,
            brackets=brackets,
            open_gap=" " if 2 * text.count(f"{opener} ") > text.count(opener) else "",
            close_gap=" " if 2 * text.count(f" {closer}") > text.count(closer) else "",
            intents=(),
        )
        roots = [root for tree in plain.parseable(meanings) for root in _roots(tree)]
        has_words = mostly(any(isinstance(x, Leaf) for x in _parts(root)[1]) for root in roots)
        # An intent stands at the root, or is all that a slot holds.
        votes = collections.defaultdict(list)
        pending = [(root, True, True) for root in roots]
        while pending:
            node, is_root, is_alone = pending.pop()
            label, items = _parts(node)
            inner = [item for item in items if isinstance(item, Node)]
            is_value = items and not inner and not has_words
            votes[label.partition(":")[0]].append(is_root or (is_alone and not is_value))
            pending += [(item, False, not is_root and len(items) == 1) for item in inner]
        intents = sorted(sort for sort, cast in votes.items() if sum(cast) > 0.9 * len(cast))
        return dataclasses.replace(plain, has_words=has_words, intents=tuple(intents))

    def constant(self, value: str, like: Leaf) -> str:
        return self._escape(value)

    def frame(self, tree: Tree) -> Frame:
        return several([self._frame(root) for root in _roots(tree)])

    def unframe(self, frame: Frame) -> list[str]:
        tokens = []
        for role, filler in frame.arguments:
            if isinstance(filler, Frame):
                inner = self.unframe(filler)
                tokens += inner if role == filler.label else self._around(role, inner)
            elif role == WORDS:
                tokens += self._escape(filler.text).split()
            else:
                tokens += self._around(role, [self._escape(filler.text)] if filler.text else [])
        return self._around(frame.label, tokens)

    def _around(self, label: str, tokens: list[str]) -> list[str]:
        return [self.brackets[0] + label, *tokens, self.brackets[1]] if label else tokens

    def _escape(self, text: str) -> str:
        return _unsafe(self.brackets).sub(lambda match: f"&#{ord(match[0])};", text)

    def _is_intent(self, label: str) -> bool:
        return label.partition(":")[0] in self.intents

    def _split(self, meaning: str) -> list[str]:
        """Returns each bracket with its label, and each run of words between two brackets."""
        opener, closer = tuple(self.brackets)
        marks = re.escape(self.brackets)
        return re.split(rf"(\{opener}\s*[^\s{marks}]*|\{closer})", meaning)

    def _leaves(self, parts: Sequence[str]) -> Iterator[Leaf]:
        """Reads brackets, and the words between them, however those are cut."""
        opener, closer = tuple(self.brackets)
        brackets, runs = [], [""]
        for part in parts:
            if part.startswith((opener, closer)):
                brackets.append("".join(part.split()))
                runs.append("")
            else:
                runs[-1] += f" {part}"
        depth = 0
        for before, run, after in zip(["", *brackets], runs, [*brackets, ""], strict=True):
            label, text = before[1:], " ".join(run.split())
            if text and label and after == closer and depth > 1 and not self._is_intent(label):
                if marker := self.marker(text):
                    yield dataclasses.replace(marker, implies=before)
                else:
                    yield Leaf(text, Role.ENTITY, label, _unescape(text), before)
            elif text:
                yield from map(_word, text.split())
            if after:
                depth += -1 if after == closer else 1
                yield _bracket(after, is_closer=after == closer)

    def _frame(self, node: Node) -> Frame:
        label, items = _parts(node)
        arguments: list[tuple[str, Frame | Value]] = []
        for _, group in itertools.groupby(items, type):
            run = list(group)
            if words := [item.phrase for item in run if isinstance(item, Leaf)]:
                arguments.append((WORDS, Value(" ".join(words))))
            arguments += [self._argument(item) for item in run if isinstance(item, Node)]
        return Frame(label, tuple(arguments))

    def _argument(self, node: Node) -> tuple[str, Frame | Value]:
        label, items = _parts(node)
        if not self._is_intent(label):
            match items:
                case []:
                    return label, Value("")
                case [Leaf() as value]:
                    return label, Value(_unescape(value.token))
                case [Node() as inner] if self._is_intent(_parts(inner)[0]):
                    return label, self._frame(inner)
        return label, self._frame(node)


@functools.lru_cache(maxsize=1 << 14)
def _word(word: str) -> Leaf:
    return Leaf(word, phrase=_unescape(word))


@functools.lru_cache(maxsize=1 << 12)
def _bracket(token: str, *, is_closer: bool) -> Leaf:
    return Leaf(token, Role.SYNTAX if is_closer else Role.SYMBOL)


@functools.cache
def _unsafe(brackets: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(brackets)}]|{_UNSAFE}")


def _unescape(text: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1])), text) if "&" in text else text


def _roots(tree: Tree) -> list[Node]:
    assert isinstance(tree, Node)
    roots = [child for child in tree.children if isinstance(child, Node)]
    return roots if len(roots) == len(tree.children) else [tree]


def _parts(node: Node) -> tuple[str, tuple[Tree, ...]]:
    """Returns a bracket's label, and what stands within it."""
    opener, inside, _ = node.children
    assert isinstance(opener, Leaf)
    assert isinstance(inside, Node)
    return opener.token[1:], inside.children
