"""Rules of form that every training meaning obeys, for the decoder to obey too.

They are learned from tokens, not trees, so they also serve targets that no formalism can parse.
None bounds the length or the depth of a meaning.
"""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from data_pipeline.batches import Instance
from data_pipeline.formalisms.spelled_names import SpelledNames

COMMA = ","
_BRACKETS = {"(": ")", "[": "]", "{": "}", **SpelledNames.brackets}

_Meanings = Collection[tuple[str, ...]]


class _Frame(NamedTuple):
    """What has been read of an open bracket. The defaults stand for the outside of them all."""

    closer: str = ""
    head: str = ""
    arity: int = 0  # −1 while the head is still to come.
    nested: int = 0
    scope: frozenset[str] = frozenset()


@dataclasses.dataclass(frozen=True)
class Grammar:
    """The rules that are on. The defaults allow everything.

    Attributes:
        brackets: The closing token of each opening one.
        single: Whether a meaning ends when its outermost bracket closes. With `head_inside`, it
            also ends after a token that stands in no bracket.
        head_inside: Whether predicates are written `( f a b )` rather than `f ( a , b )`.
        arities: The numbers of arguments that each predicate may take.
        variables: Tokens that may be written only within a bracket that binds them.
        binders: The heads that bind their first argument.
        markers: For each entity marker, the word that the utterance must have.
    """

    brackets: Mapping[str, str] = dataclasses.field(default_factory=dict)
    single: bool = False
    head_inside: bool = False
    arities: Mapping[str, Sequence[int]] = dataclasses.field(default_factory=dict)
    variables: Sequence[str] = dataclasses.field(default_factory=list)
    binders: Sequence[str] = dataclasses.field(default_factory=list)
    markers: Mapping[str, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def learn(cls, instances: Sequence[Instance], *, variables: Collection[str]) -> Self:
        """Returns the rules that hold for all the instances."""
        meanings = {instance.tokens for instance in instances}
        tokens = {token for meaning in meanings for token in meaning}
        symbols = tokens & {symbol for instance in instances for symbol in instance.symbols}
        grammar = cls()
        for opener, closer in _BRACKETS.items():
            if opener in tokens:
                grammar = grammar._adopt(meanings, brackets={**grammar.brackets, opener: closer})
        grammar = grammar._adopt(meanings, single=bool(grammar.brackets))
        # In a chain such as `f ( g ( a ) )`, only the start tells on which side the heads stand.
        starts = [meaning[0] for meaning in meanings if grammar.brackets.keys() & meaning]
        inside = 2 * sum(token in grammar.brackets for token in starts) > len(starts)
        predicates = grammar._heads(meanings, symbols, inside)
        # Otherwise brackets only group, as in SQL, and an arity would be a bound on length.
        if 2 * len(predicates) > len(symbols):
            with_heads = dataclasses.replace(grammar, head_inside=inside, single=False)
            grammar = with_heads._adopt(meanings, single=grammar.single)
            steps = {step for meaning in meanings for step in grammar._steps(meaning)}
            grammar = grammar._adopt(meanings, arities=_arities(steps, predicates))
            binders = {f.head for t, f in steps if t in variables and t not in f.scope and f.head}
            grammar = grammar._adopt(meanings, variables=sorted(variables), binders=sorted(binders))
        return dataclasses.replace(grammar, markers=_markers(instances))

    def violation(self, words: Collection[str], tokens: Sequence[str]) -> str | None:
        """Returns the first rule broken: "brackets", "end", "arity", "scope" or "marker"."""
        closed = False
        for token, frame in self._steps(tokens):
            is_whole = closed or (self.head_inside and frame.arity > 0)
            if is_whole and token is not None and not frame.closer and self.single:
                return "end"
            if token is None or token in self.brackets.values():
                if (token or "") != frame.closer:
                    return "brackets"
                if frame.head in self.arities and frame.arity not in self.arities[frame.head]:
                    return "arity"
                closed = True
            elif token in self.variables and token not in frame.scope:
                if frame.arity != 0 or frame.head not in self.binders:
                    return "scope"
            elif token in self.markers and self.markers[token] not in words:
                return "marker"
        return None

    def _adopt(self, meanings: _Meanings, **rules: Any) -> Self:
        """Returns the grammar with some more rules, or unchanged if a meaning breaks them."""
        stricter = dataclasses.replace(self, **rules)
        return self if any(stricter.violation((), tokens) for tokens in meanings) else stricter

    def _heads(self, meanings: _Meanings, symbols: set[str], inside: bool) -> set[str]:
        """Returns the symbols that always follow an opening bracket, or always precede one."""
        pairs = {pair for tokens in meanings for pair in itertools.pairwise(("", *tokens, ""))}
        neighbours = (pair[::-1] if inside else pair for pair in pairs)
        return symbols - {token for token, beside in neighbours if beside not in self.brackets}

    def _steps(self, tokens: Sequence[str]) -> Iterator[tuple[str | None, _Frame]]:
        """Yields each token, and then None, with the innermost bracket open before it."""
        stack = [_Frame()]
        for previous, token in itertools.pairwise(("", *tokens)):
            yield token, stack[-1]
            closer, head, arity, nested, scope = stack.pop()
            if closer and token == closer:
                continue
            head = token if arity < 0 else head
            scope = scope | {token} if arity == 0 else scope
            arity += self.head_inside or arity == 0 or token == COMMA
            stack.append(_Frame(closer, head, arity, nested + (token in self.brackets), scope))
            if token in self.brackets:
                head, arity = ("", -1) if self.head_inside else (previous, 0)
                stack.append(_Frame(self.brackets[token], head, arity, 0, scope))
        yield None, stack[-1]


def _arities(steps: set[tuple[str | None, _Frame]], predicates: set[str]) -> dict[str, list[int]]:
    """Returns the numbers of arguments that each predicate was seen with.

    A predicate that seems to take any number, as `and` does, is left out. That is one with three
    different arities, or with several arguments that are all compound.
    """
    calls = [frame for token, frame in steps if token == frame.closer]
    arities = collections.defaultdict(set)
    for call in calls:
        arities[call.head].add(call.arity)
    free = {c.head for c in calls if len(arities[c.head]) > 2 or c.nested >= c.arity > 1}
    return {head: sorted(arities[head]) for head in sorted(predicates - free)}


def _markers(instances: Sequence[Instance]) -> dict[str, str]:
    markers = dict(sorted({pair for instance in instances for pair in instance.markers}))
    for instance in instances:
        for token in markers.keys() & instance.tokens:
            if markers[token] not in instance.words:
                del markers[token]
    return markers
