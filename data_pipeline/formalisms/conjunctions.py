"""Conjunctions over variables that index the utterance's words, as in COGS.

* owl ( x _ 1 ) ; greet . agent ( x _ 2 , x _ 1 ) AND greet . theme ( x _ 2 , Ines )
LAMBDA a . owl ( a )

An index counts the words between spaces, from 0.
"""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms.brackets import sequence
from data_pipeline.formalisms.formalism import check_length
from data_pipeline.formalisms.graphs import Arc, Graph, Graphed, Vertex
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree, tokens
from data_pipeline.sampling import evenly_spaced

_WORD = r"\w[\w'’-]*"
_TOKEN = re.compile(rf"[a-z](?=_[0-9]+\b)|_(?=[0-9]+\b)|{_WORD}|\S")
_ARC = re.compile(r"\.\s*\w+\s*\(\s*[a-z]\s*_\s*[0-9]")
# These read tokens that are joined by spaces.
_BINDERS = re.compile(rf"(?:{_WORD} {_WORD} \. )*")
_TERM = rf"[a-z] _ [0-9]{{1,4}}|{_WORD}"
_CONJUNCT = re.compile(
    rf"(?:([^\w\s().,]) )?({_WORD})(?: \. ({_WORD}(?: \. {_WORD})*))? "
    rf"\( ({_TERM})(?(3) , ({_TERM})) \)(?: (AND|and|[^\w\s().]) |$)"
)
# What a vertex's label ends in. That of a name is the name alone.
_PROPERTY, _EVENT = "()", "."


class _Conjunct(NamedTuple):
    """`mark predicate . role ( head , dependent ) connective`, with "" for what is left out."""

    mark: str
    predicate: str
    role: str
    head: str
    dependent: str
    connective: str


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
    """

    name: ClassVar[str] = "conjunctions"
    mirrors_phrases: ClassVar[bool] = False  # To swap a phrase would move every later index.
    variable: str = "x"
    conjunction: str = "AND"
    separator: str = ";"
    closed: tuple[str, ...] = ()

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
        )
        votes: collections.Counter[str] = collections.Counter()
        for meaning in sample:
            for left, right in itertools.pairwise(_TOKEN.finditer(meaning)):
                votes[fitted._pair(left[0], right[0])] += 1 if left.end() == right.start() else -1
        return dataclasses.replace(fitted, closed=tuple(sorted(+votes)))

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
        dependents = {dependent for _, _, dependent in links}
        order = sorted(vertices, key=lambda vertex: vertex in dependents)
        arcs = (Arc(order.index(head), role, order.index(to)) for head, role, to in links)
        return Graph(tuple(map(vertices.__getitem__, order)), tuple(arcs))

    def ungraph(self, graph: Graph) -> list[str]:
        vertices = graph.vertices
        names = [v.label.removesuffix(_PROPERTY).removesuffix(_EVENT) for v in vertices]
        terms = [
            name if name == label else f"{self.variable} _ {word or 0}"
            for name, (label, word) in zip(names, vertices, strict=True)
        ]
        outgoing = collections.defaultdict(list)
        for arc in sorted(graph.arcs, key=lambda arc: vertices[arc.dependent].word or 0):
            outgoing[arc.head].append(arc)
        marked, plain = [], []
        said = [number for number, name in enumerate(names) if _is_word(name)]
        for head in sorted(said, key=lambda number: vertices[number].word or 0):
            name, term, label = names[head], terms[head], vertices[head].label
            marks = [role for _, role, _ in outgoing[head] if not _is_word(role)]
            roles = [
                f"{name} . {role} ( {term} , {terms[dependent]} )"
                for _, role, dependent in outgoing[head]
                if _is_word(role) and _is_word(terms[dependent])
            ]
            if label.endswith(_PROPERTY) and marks:
                marked.append(f"{marks[0]} {name} ( {term} )")
            elif label.endswith(_PROPERTY) or (label.endswith(_EVENT) and not roles):
                plain.append(f"{name} ( {term} )")
            plain += roles
        groups = [*marked, f" {self.conjunction} ".join(plain)] if plain else marked
        return f" {self.separator} ".join(groups).split() or names[:1]

    def _pair(self, *pair: str) -> str:
        marks = ("_", self.conjunction)
        return " ".join(token if token in marks or not _is_word(token) else "w" for token in pair)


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
        is_name = " " not in text and text not in bound
        return [Leaf(text, Role.SYMBOL)] if is_name else map(Leaf, text.split())

    mark, predicate, role, head, dependent, _ = conjunct
    leaves = [Leaf(symbol, Role.SYMBOL) for symbol in (mark, predicate) if symbol]
    if role:
        leaves += [*map(Leaf, f". {role} (".split()), *term(head), Leaf(","), *term(dependent)]
    else:
        leaves += [Leaf("("), *term(head)]
    return Node((*leaves, Leaf(")")))


def _index(term: str) -> int | None:
    return int(term.split()[-1]) if " " in term else None


def _is_word(text: str) -> bool:
    return bool(re.match(_WORD, text))


def _usual(seen: Iterable[str], default: str) -> str:
    counts = collections.Counter(filter(None, seen))
    return max(counts, key=counts.__getitem__, default=default)
