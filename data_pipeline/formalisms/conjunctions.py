"""Conjunctions over variables that index the utterance's words, as in COGS.

* owl ( x _ 1 ) ; greet . agent ( x _ 2 , x _ 1 ) AND greet . theme ( x _ 2 , Ines )
LAMBDA a . owl ( a )

An index counts the words between spaces, from 0.
"""

import collections
import dataclasses
import functools
import itertools
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms.brackets import sequence
from data_pipeline.formalisms.formalism import check_length
from data_pipeline.formalisms.graphs import Arc, Graph, Graphed, Vertex, depth_first
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree, tokens
from data_pipeline.sampling import evenly_spaced

_WORD = r"\w[\w'’-]*"
_QUOTED = r"""'[^']*'|"[^"]*\""""
# An argument that is no word, such as `?`, `-2.5` or `<me>`. A final dot would read as `_EVENT`.
_CONSTANT = r"[^\s(),]{0,63}[^\s(),.]"
_TOKEN = re.compile(
    rf"[a-z](?=_[0-9]+\b)|_(?=[0-9]+\b)|(?:{_QUOTED}|{_CONSTANT})(?=\s*\))|{_WORD}|\S"
)
_SIGNS = re.compile(r",\s*([^\w\s(),]+)\s*\)")
_ARC = re.compile(r"\.\s*\w+\s*\(\s*[a-z]\s*_\s*[0-9]")
# These read tokens that are joined by spaces.
_BINDERS = re.compile(rf"(?:{_WORD} {_WORD} \. )*")
_VARIABLE = re.compile(r"[a-z] _ [0-9]{1,4}")
_TERM = rf"{_VARIABLE.pattern}|{_WORD}"
_CONJUNCT = re.compile(
    rf"(?:([^\w\s().,]) )?({_WORD})(?: \. ({_WORD}(?: \. {_WORD})*))? "
    rf"\( ({_TERM})(?(3) , ({_TERM}|{_QUOTED}|{_CONSTANT})) \)"
    r"(?: (AND|and|[^\w\s().]) |$)"
)
# What a vertex's label ends in. That of a name is the name alone.
_PROPERTY, _EVENT = "()", "."
_MOST_KEYS, _MOST_GRAPHS_FOR_ORDER = 3, 300


class _Conjunct(NamedTuple):
    """`mark predicate . role ( head , dependent ) connective`, with "" for what is left out."""

    mark: str
    predicate: str
    role: str
    head: str
    dependent: str
    connective: str


class _Written(NamedTuple):
    """A conjunct of a graph. Each field after the first two is a key that may order conjuncts.

    Attributes:
        tokens: The conjunct.
        is_marked: Whether it starts with a mark.
        head: The word of its first argument, and that vertex's number.
        dependent: The word of its second argument, or -1.
        last: The later of those words.
        visit: When a depth-first walk reaches its first argument.
        arity: How many arguments it has.
        predicate: Its predicate, for alphabetical order.
        role: Its role, likewise.
    """

    tokens: list[str]
    is_marked: bool
    head: tuple[int, int]
    dependent: int
    last: int
    visit: int
    arity: int
    predicate: str
    role: str


@dataclasses.dataclass(frozen=True)
class Conjunctions(Graphed):
    """Symbols are the predicates, the names and the mark. There are no entities.

    The graph has a vertex for each variable, name and mark. `owl ( x _ 1 )` is labelled "owl()",
    and a variable that only has roles, such as `greet . agent`, is labelled "greet.". A mark fills
    the role of its own name. Names and marks have no index, so their word is not known.

    Attributes:
        variable: The letter before an index.
        conjunction: What joins the conjuncts.
        separator: What follows a marked conjunct. Those come first.
        closed: The pairs of marks with no space between them, where "w" is any word.
        signs: The constants with no letter or digit, such as `?`.
        order: The fields of `_Written` that conjuncts are sorted by. Those that tie stay in the
            order of a depth-first walk, which a parser learns.
    """

    name: ClassVar[str] = "conjunctions"
    mirrors_phrases: ClassVar[bool] = False  # To swap a phrase would move every later index.
    variable: str = "x"
    conjunction: str = "AND"
    separator: str = ";"
    closed: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    order: tuple[str, ...] = ("head", "dependent")

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return bool(_ARC.search(meaning))

    def tokenize(self, meaning: str) -> list[str]:
        return _TOKEN.findall(meaning)

    def parse(self, meaning: str) -> Tree:
        return self.assemble(self.tokenize(meaning))

    def assemble(self, tokens: Sequence[str]) -> Tree:
        check_length(tokens)
        if len(tokens) == 1 and re.fullmatch(_WORD, tokens[0]):
            return Leaf(tokens[0], Role.SYMBOL)
        binders, conjuncts = _read(tokens)
        bound = frozenset(binders[1::3])
        groups: list[Tree] = []
        group: list[Tree] = []
        connective = ""
        for conjunct in conjuncts:
            group.append(_node(conjunct._replace(connective=""), bound))
            if conjunct.connective in ("", self.separator):
                groups.append(sequence(group, connective, commutative=True))
                group = []
            elif connective not in ("", connective := conjunct.connective):
                raise MeaningError(f"'{connective}' joins conjuncts, and so does another token")
        return sequence([*map(Leaf, binders), sequence(groups, self.separator, commutative=True)])

    def write(self, tokens: Sequence[str]) -> str:
        pairs = itertools.pairwise(tokens)
        text = "".join(
            left if self._pair(left, r) in self.closed else f"{left} " for left, r in pairs
        )
        text += "".join(tokens[-1:])
        # In a malformed meaning, closing a gap can fuse two tokens.
        return text if not self.closed or self.tokenize(text) == list(tokens) else " ".join(tokens)

    def fit(self, meanings: Sequence[str]) -> Self:
        sample = evenly_spaced(meanings, 1000)
        texts = (" ".join(self.tokenize(meaning)) for meaning in sample)
        seen = [_Conjunct(*groups) for text in texts for groups in _CONJUNCT.findall(text)]
        fitted = dataclasses.replace(
            self,
            variable=_usual((c.head[0] for c in seen if " " in c.head), self.variable),
            conjunction=_usual((c.connective for c in seen if not c.mark), self.conjunction),
            separator=_usual((c.connective for c in seen if c.mark), self.separator),
            signs=tuple(sorted({sign for meaning in meanings for sign in _SIGNS.findall(meaning)})),
        )
        votes: collections.Counter[str] = collections.Counter()
        for meaning in sample:
            for left, right in itertools.pairwise(_TOKEN.finditer(meaning)):
                votes[fitted._pair(left[0], right[0])] += 1 if left.end() == right.start() else -1
        return dataclasses.replace(fitted, closed=tuple(sorted(+votes)))

    def fit_to_graphs(self, examples: Sequence[tuple[Graph, Tree]]) -> Self:
        """Takes the order that gives back the most meanings. A tie keeps the present order."""
        sample = [
            (list(self._conjuncts(graph)), tokens(meaning))
            for graph, meaning in evenly_spaced(examples, _MOST_GRAPHS_FOR_ORDER)
        ]

        def matches(order: tuple[str, ...]) -> int:
            return sum(self._joined(conjuncts, order) == gold for conjuncts, gold in sample)

        keys = _Written._fields[2:]
        orders = (o for size in range(_MOST_KEYS + 1) for o in itertools.permutations(keys, size))
        return dataclasses.replace(self, order=max([self.order, *orders], key=matches))

    def graph(self, tree: Tree) -> Graph:
        if isinstance(tree, Leaf):
            return Graph((Vertex(tree.token),))
        binders, conjuncts = _read(tokens(tree))
        vertices: dict[str, Vertex] = {}
        links = []
        for mark, predicate, role, head, dependent, _ in conjuncts:
            if not role:
                vertices[head] = Vertex(predicate + _PROPERTY, _index(head))
            elif head != predicate:
                vertices.setdefault(head, Vertex(predicate + _EVENT, _index(head)))
            if mark:
                vertices[mark + head] = Vertex(mark)
                links.append((head, mark, mark + head))
            if role and dependent not in binders[1::3]:
                links.append((head, role, dependent))
        for head, _, dependent in links:
            for term in head, dependent:
                label = term if _index(term) is None else _EVENT
                vertices.setdefault(term, Vertex(label, _index(term)))
        order = _root_first(vertices, links)
        arcs = (Arc(order.index(head), role, order.index(to)) for head, role, to in links)
        return Graph(tuple(map(vertices.__getitem__, order)), tuple(arcs))

    def ungraph(self, graph: Graph) -> list[str]:
        written = self._joined(self._conjuncts(graph), self.order)
        return written or [_name(vertex.label) for vertex in graph.vertices[:1]]

    def _conjuncts(self, graph: Graph) -> Iterator[_Written]:
        """Yields a graph's conjuncts, in the order of a depth-first walk."""
        vertices = graph.vertices
        names, words = [_name(v.label) for v in vertices], [v.word or 0 for v in vertices]
        terms = [
            [name] if name == vertex.label else [self.variable, "_", str(word)]
            for name, vertex, word in zip(names, vertices, words, strict=True)
        ]
        roles = {
            arc
            for arc in graph.arcs
            if _is_word(arc.role) and self._is_argument(terms[arc.dependent][0])
        }
        visits: dict[int, int] = {}

        def written(head: int, parts: list[str], role: str = "", word: int = -1) -> _Written:
            name, place, arity = names[head], words[head], 2 if role else 1
            keys = (place, head), word, max(place, word), visits[head], arity, name, role
            return _Written(parts, not _is_word(parts[0]), *keys)

        def visit(head: int) -> Iterator[_Written]:
            if head in visits or not _is_word(names[head]):
                return
            visits[head], label = len(visits), vertices[head].label
            arcs = sorted((a for a in graph.arcs if a.head == head), key=lambda a: words[a[2]])
            marks = [arc.role for arc in arcs if not _is_word(arc.role)]
            parts = [names[head], "(", *terms[head], ")"]
            if label.endswith(_PROPERTY):
                yield written(head, marks[:1] + parts)
            elif label.endswith(_EVENT) and roles.isdisjoint(arcs):
                yield written(head, parts)

        for arc in depth_first(graph, range(len(vertices))):
            head, role, dependent = arc
            yield from visit(head)
            if arc in roles and head in visits:
                parts = [names[head], ".", *role.split(), "(", *terms[head], ","]
                yield written(head, [*parts, *terms[dependent], ")"], role, words[dependent])
            yield from visit(dependent)
        for head in range(len(vertices)):
            yield from visit(head)

    def _joined(self, conjuncts: Iterable[_Written], order: Sequence[str]) -> list[str]:
        ordered = sorted(conjuncts, key=operator.attrgetter(*order)) if order else list(conjuncts)
        joined = []
        for conjunct in sorted(ordered, key=lambda conjunct: not conjunct.is_marked):
            joined += [*conjunct.tokens, self.separator if conjunct.is_marked else self.conjunction]
        return joined[:-1]

    def _is_argument(self, token: str) -> bool:
        return bool(re.search(r"\w", token)) or token in self.signs

    def _pair(self, *pair: str) -> str:
        marks = ("_", self.conjunction)
        return " ".join("w" if t not in marks and self._is_argument(t) else t for t in pair)


def _read(written: Sequence[str]) -> tuple[list[str], list[_Conjunct]]:
    """Returns the tokens that bind variables, and the conjuncts after them."""
    text = " ".join(written)
    binders = _BINDERS.match(text)
    assert binders
    conjuncts: list[_Conjunct] = []
    position = binders.end()
    while not conjuncts or conjuncts[-1].connective:
        if not (match := _CONJUNCT.match(text, position)):
            rest = text[position : position + 40] or "nothing"
            raise MeaningError(f"expected a conjunct such as owl ( x _ 1 ), found {rest}")
        conjuncts.append(_Conjunct(*match.groups("")))
        position = match.end()
    return binders[0].split(), conjuncts


@functools.lru_cache(maxsize=1 << 15)
def _node(conjunct: _Conjunct, bound: frozenset[str]) -> Node:
    def term(text: str) -> Iterable[Leaf]:
        is_name = _index(text) is None and text not in bound
        return [Leaf(text, Role.SYMBOL)] if is_name else map(Leaf, text.split())

    mark, predicate, role, head, dependent, _ = conjunct
    leaves = [Leaf(symbol, Role.SYMBOL) for symbol in (mark, predicate) if symbol]
    if role:
        leaves += [*map(Leaf, f". {role} (".split()), *term(head), Leaf(","), *term(dependent)]
    else:
        leaves += [Leaf("("), *term(head)]
    return Node((*leaves, Leaf(")")))


def _index(term: str) -> int | None:
    return int(term.split()[-1]) if _VARIABLE.fullmatch(term) else None


def _name(label: str) -> str:
    return label.removesuffix(_PROPERTY).removesuffix(_EVENT)


def _root_first(vertices: dict[str, Vertex], links: Sequence[tuple[str, str, str]]) -> list[str]:
    """Returns the terms, from those that fill no role.

    If a cycle leaves none, as in "an owl that hoots", the root is the first word that has a role.
    """
    heads, dependents = {link[0] for link in links}, {link[2] for link in links}
    if dependents.issuperset(vertices):
        return sorted(vertices, key=lambda term: (term not in heads, vertices[term].word or 0))
    return sorted(vertices, key=lambda term: term in dependents)


def _is_word(text: str) -> bool:
    return bool(re.match(_WORD, text))


def _usual(seen: Iterable[str], default: str) -> str:
    counts = collections.Counter(filter(None, seen))
    return max(counts, key=counts.__getitem__, default=default)
