"""Terms with the functor before the bracket: Prolog and FunQL.

answer(A, (lake(A), loc(A, B), const(B, countryid('new zealand'))))
answer ( lake ( loc_2 ( countryid ( new zealand ) ) ) )
greet ( agent = * owl , theme = vole ( near = pond ) )
"""

import collections
import dataclasses
import functools
import itertools
import re
import string
from collections.abc import Sequence
from typing import ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import constructors, graphs, spacing
from data_pipeline.formalisms.brackets import nest, sequence, split, token_of
from data_pipeline.formalisms.formalism import NUMBER, check_length
from data_pipeline.formalisms.literals import escape, quote, unescape, unquote
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree, fold, rename_variables

_QUOTED = re.compile(r"""'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*\"""", re.DOTALL)
_WORD = r"""[^\s()\[\],;=<>\\'"][^\s()\[\],;=<>\\]*"""
# An atom may have several words, one space apart.
_BARE = re.compile(rf"{_WORD}(?: {_WORD})*")
_TOKEN = re.compile(rf"{_QUOTED.pattern}|\\\+|[=<>\\]+|{_BARE.pattern}|\S", re.DOTALL)
_OPERATOR = re.compile(r"[=<>\\]+")
_PLAIN = re.compile(r"[a-z]\w*")
_SHORT_VARIABLE = re.compile(r"(_?[A-Z]|_)[0-9]+|_?[A-Z]")
_CAPITALISED = re.compile(r"_?[A-Z]\w*")
_MARKED = re.compile(r"""([^\w\s'"]+ ?)([^\W\d].*)""")

_CLOSERS = {"(": ")", "[": "]"}
_NEGATION = "\\+"
_STRUCTURAL = {"answer", "const", "and"}
_COMMUTATIVE = {"and", "or", "intersection", "union"}
_PLACEHOLDERS = {"_", "all"}
# What follows a keyword, in a meaning and in the name of its role.
_IS = "="
# A mark is part of a name unless this many names are written both with it and without it.
_FEWEST_MARKED = 3
# Atoms are symbols if more than this share of them are functors too.
_FUNCTOR_SHARE = 0.2


@dataclasses.dataclass(frozen=True)
class Terms(graphs.Graphed):
    """Symbols are the functors, except `answer`, `const` and `and`.

    Entity linking aligns an entity with its constructor, as in `cityid(reno, _)`, or with a
    predicate whose other arguments are variables, as in `capital(A, reno)`.

    The graph is the term itself. An argument's role is its keyword, or else its place. A mark is a
    vertex under the one that it marks. A variable is a leaf like any other.

    Attributes:
        style: Where spaces are left out: see `spacing`.
        quoting: Which atoms get quotes: "always", "never" or "needed".
        padded: Whether a space stands inside each quote, as in `' new york '`.
        named_variables: Whether `Lake` is a variable, like `A`, or an atom.
        plain_functors: The functors that end in `id` and are no constructors, such as `paid`.
        keywords: Whether the `theme` of `theme = vole` names an argument.
        marks: The signs that stand before names and are no part of them, each with the space
            that follows it, if one does.
        symbolic_atoms: Whether a bare atom is a functor without arguments, and so no entity.
    """

    name: ClassVar[str] = "terms"
    style: str = "(_ [_ _( _) _, _. _]"
    quoting: str = "needed"
    padded: bool = False
    named_variables: bool = False
    plain_functors: tuple[str, ...] = ()
    keywords: bool = False
    marks: tuple[str, ...] = ()
    symbolic_atoms: bool = False

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return "(" in meaning  # A lone word would parse too.

    def tokenize(self, meaning: str) -> list[str]:
        tokens = _TOKEN.findall(meaning)
        return [part for token in tokens for part in self._parts(token)] if self.marks else tokens

    def parse(self, meaning: str) -> Tree:
        return self.assemble(self.tokenize(meaning))

    def assemble(self, tokens: Sequence[str]) -> Tree:
        check_length(tokens)
        term = list(tokens)
        stop = [Leaf(term.pop())] if term[-2:] == [")", "."] else []
        leaves = [self._leaf(*pair) for pair in itertools.pairwise([*term, ""])]
        unlinked = sequence([_goals(nest(leaves, _CLOSERS, _inside)), *stop])
        return fold(unlinked, lambda leaf: leaf, self._linked)

    def write(self, tokens: Sequence[str]) -> str:
        def join(style: str) -> str:
            gaps = [self._gap(*pair, style) for pair in itertools.pairwise(tokens)]
            return "".join(token + gap for token, gap in zip(tokens, [*gaps, ""], strict=False))

        # In a malformed term, closing a gap can fuse two tokens, as in `= <`.
        text = join(self.style)
        return text if self.tokenize(text) == list(tokens) else join("")

    def fit(self, meanings: Sequence[str]) -> Self:
        marked = dataclasses.replace(self, marks=_marks(meanings))
        counts: list[tuple[str, int]] = []
        functors: set[str] = set()
        equated: list[str] = []
        for meaning in set(meanings):
            pairs = list(itertools.pairwise([*marked.tokenize(meaning), ""]))
            functors.update(token for token, after in pairs if after == "(")
            equated += [token for token, after in pairs if after == _IS]
            atoms = (token for token, after in pairs if after not in ("(", _IS))
            counts += collections.Counter(atoms).items()
        # A name is said once in a meaning, but a variable that occurs once is of no use.
        repeated = [
            count > 1
            for token, count in counts
            if _CAPITALISED.fullmatch(token) and not _SHORT_VARIABLE.fullmatch(token)
        ]
        fitted = dataclasses.replace(
            marked, named_variables=_mostly(repeated), keywords=False, symbolic_atoms=False
        )
        is_name = functools.cache(lambda token: fitted._leaf(token, "").kind == "entity")
        names = [token for token, _ in counts if is_name(token)]
        return dataclasses.replace(
            fitted,
            keywords=_mostly(list(map(is_name, equated))),
            symbolic_atoms=sum(name in functors for name in names) > _FUNCTOR_SHARE * len(names),
            style=spacing.learn(meanings, _TOKEN),
            quoting=_quoting(names),
            padded=_mostly([name[1] == " " for name in names if _QUOTED.fullmatch(name)]),
            plain_functors=tuple(sorted(filter(constructors.ends_in_ordinary_word, functors))),
        )

    def canonical(self, tree: Tree) -> Tree:
        return rename_variables(tree, lambda i: f"{string.ascii_uppercase[i % 26]}{i // 26 or ''}")

    def constant(self, value: str, like: Leaf) -> str:
        was_quoted = bool(_QUOTED.fullmatch(like.token))
        if NUMBER.fullmatch(value):
            is_bare = not (was_quoted and self.quoting == "always")
        elif self.quoting == "always" or self._leaf(value, "").role is not Role.ENTITY:
            is_bare = False
        else:
            is_bare = bool((_BARE if self.quoting == "never" else _PLAIN).fullmatch(value))
        if is_bare and value.isprintable():
            return value
        text = escape(value)
        return quote(f" {text} " if self.padded else text, like.token[0] if was_quoted else "'")

    def graph(self, tree: Tree) -> graphs.Graph:
        return graphs.unfold(tree, self._expand)

    def ungraph(self, graph: graphs.Graph) -> list[str]:
        return graphs.fold(graph, self._join)

    def _expand(self, tree: Tree) -> tuple[str, list[tuple[str, Tree]]]:
        """A part with no functor is labelled by its bracket or its separator, or by nothing."""
        match tree:
            case Leaf(token):
                return token, []
            case Node((Leaf() as mark, marked), "") if self._is_mark(mark.token):
                label, arguments = self._expand(marked)
                return label, [(graphs.MARK, mark), *arguments]
            case Node((Leaf(label), Leaf("("), Node() as inside, Leaf(")"))):
                items = inside.children or (Node(()),)
            case Node((Leaf("(" | "[" as label), Node() as inside, _)):
                items = inside.children
            case _:
                label, inside, items = tree.separator, tree, tree.children
        numbered = graphs.numbered(items, commutative=inside.commutative)
        return label, [self._named(*argument) for argument in numbered]

    def _named(self, place: str, argument: Tree) -> tuple[str, Tree]:
        """Returns an argument's role and its filler."""
        match argument:
            case Node((Leaf(keyword, Role.SYMBOL | Role.SYNTAX), Leaf("="), filler)):
                return (keyword + _IS, filler) if self.keywords else (place, argument)
        return place, argument

    def _join(self, label: str, arguments: list[tuple[str, list[str]]]) -> list[str]:
        marks = [part[0] for role, part in arguments if role == graphs.MARK and part]
        parts = [
            [role.removesuffix(_IS), _IS, *part] if role.endswith(_IS) else part
            for role, part in arguments
            if role != graphs.MARK
        ]
        separator = [label] if label in (",", ";") else [","] if label else []
        inside = [token for part in parts for token in (*separator, *part)][len(separator) :]
        if label in ("", ",", ";"):
            return inside
        if label in _CLOSERS:
            return [label, *inside, _CLOSERS[label]]
        name = [*filter(self._is_mark, marks[:1]), label]
        return [*name, "(", *inside, ")"] if parts else name

    def _is_mark(self, token: str) -> bool:
        return token in self.marks or f"{token} " in self.marks

    def _parts(self, token: str) -> list[str]:
        """Returns a token, or its mark and its name."""
        match = _MARKED.fullmatch(token)
        return [match[1].strip(), match[2]] if match and match[1] in self.marks else [token]

    def _gap(self, left: str, right: str, style: str) -> str:
        if not (_BARE.fullmatch(left) and _BARE.fullmatch(right)):
            return spacing.gap(left, right, style)
        marked = (gap for gap in ("", " ") if self._parts(left + gap + right) == [left, right])
        return next(marked, "  ")

    def _leaf(self, token: str, following: str) -> Leaf:
        if token == _NEGATION:
            return Leaf(token, Role.SYMBOL)
        if self._is_mark(token):
            return Leaf(token, Role.SYMBOL, "mark")
        is_quoted = _QUOTED.fullmatch(token)
        if not is_quoted and not _BARE.fullmatch(token):
            return Leaf(token)
        if following == "(":
            return Leaf(token, Role.SYNTAX if _name(token) in _STRUCTURAL else Role.SYMBOL)
        if (_CAPITALISED if self.named_variables else _SHORT_VARIABLE).fullmatch(token):
            return Leaf(token, Role.VARIABLE, binding=token)
        if token in _PLACEHOLDERS:
            return Leaf(token)
        if marker := self.marker(token):
            return marker
        kind = "number" if NUMBER.fullmatch(token) else "entity"
        is_keyword = self.keywords and following == _IS
        if kind == "entity" and (is_keyword or (self.symbolic_atoms and not is_quoted)):
            return Leaf(token, Role.SYMBOL)
        phrase = unescape(unquote(token)) if is_quoted else token.replace("_", " ")
        is_marker = bool(self.marker(phrase.strip()))
        return Leaf(token, Role.ENTITY, kind, phrase.strip(), is_marker=is_marker)

    def _linked(self, node: Node, children: list[Tree]) -> Tree:
        """Rebuilds a node. A functor types the entities among its arguments, and links them."""
        match children:
            case [Leaf() as functor, Leaf("(") as opener, Node() as inside, closer]:
                is_plain = functor.token in self.plain_functors
                constructed = "" if is_plain else constructors.constructed_type(functor.token)
                arguments = _link(functor, inside.children, constructed)
                children = [functor, opener, Node(arguments, ",", inside.commutative), closer]
        return Node(tuple(children), node.separator, node.commutative)


def _marks(meanings: Sequence[str]) -> tuple[str, ...]:
    """Returns the signs that several names are written both with and without."""
    tokens = {token for meaning in set(meanings) for token in _TOKEN.findall(meaning)}
    matches = filter(None, map(_MARKED.fullmatch, tokens))
    counts = collections.Counter(match[1] for match in matches if match[2] in tokens)
    return tuple(sorted(mark for mark, count in counts.items() if count >= _FEWEST_MARKED))


def _mostly(votes: Sequence[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def _quoting(names: Sequence[str]) -> str:
    """Judges by the names that could go bare, and by those that Prolog would have to quote."""
    quoted: dict[bool, list[bool]] = {True: [], False: []}
    for name in names:
        text = unquote(name) if _QUOTED.fullmatch(name) else name
        quoted[bool(_PLAIN.fullmatch(text))].append(text != name)
    if _mostly(quoted[True]):
        return "always"
    return "never" if _mostly([not is_quoted for is_quoted in quoted[False]]) else "needed"


def _name(functor: str) -> str:
    return functor.lstrip("_").lower()


def _inside(opener: Leaf, items: list[Tree]) -> Tree:
    """Returns a bracket's content. Whether its commas commute depends on what stands before it."""
    if not items:
        return Node(())
    if ";" in map(token_of, items):
        return Node((_goals(items),), ",")
    return Node(tuple(_term(part) for part in split(items, ",")), ",")


def _goals(items: list[Tree]) -> Tree:
    def conjunction(goals: list[Tree]) -> Tree:
        return sequence([_term(goal) for goal in split(goals, ",")], ",", commutative=True)

    return sequence([conjunction(part) for part in split(items, ";")], ";", commutative=True)


def _term(items: list[Tree]) -> Tree:
    parts: list[Tree] = []
    operand: list[Tree] = []
    for item in items:
        if token_of(item) == _NEGATION and not operand:
            parts.append(item)
        elif _OPERATOR.fullmatch(token_of(item)):
            parts += [_operand(operand), item]
            operand = []
        else:
            operand.append(item)
    return sequence([*parts, _operand(operand)])


def _operand(items: list[Tree]) -> Tree:
    match items:
        case [Leaf() as atom] if _is_atom(atom):
            return atom
        case [Leaf(kind="mark") as mark, Leaf(kind=kind), *_] if kind != "mark":
            return Node((mark, _operand(items[1:])))
        case [Node((Leaf("["), _, _)) as bracket]:
            return bracket
        case [Node((opener, Node(goals), closer))] if goals:
            return Node((opener, Node(goals, ",", commutative=True), closer))
        case [Leaf() as head, Node((Leaf("("), Node(arguments), closer))] if _is_atom(head):
            inside = Node(arguments, ",", _name(head.token) in _COMMUTATIVE)
            return Node((head, Leaf("("), inside, closer))
    shown = " ".join(token_of(item) or "(…)" for item in items[:4]) or "nothing"
    raise MeaningError(f"expected one term, found {shown}")


def _is_atom(leaf: Leaf) -> bool:
    return bool(_QUOTED.fullmatch(leaf.token) or _BARE.fullmatch(leaf.token))


def _link(functor: Leaf, arguments: tuple[Tree, ...], constructed: str) -> tuple[Tree, ...]:
    variables = sum(isinstance(a, Leaf) and a.role is Role.VARIABLE for a in arguments)
    is_predicate = functor.role is Role.SYMBOL and 0 < variables == len(arguments) - 1

    def link(position: int, argument: Tree) -> Tree:
        if not isinstance(argument, Leaf) or argument.role is not Role.ENTITY:
            return argument
        if constructed and argument.kind == "entity":
            kind = f"{constructed}_qualifier" if position else constructed
            argument = dataclasses.replace(argument, kind=kind)
        if is_predicate or (constructed and position == 0):
            argument = dataclasses.replace(argument, implies=functor.token)
        return argument

    return tuple(itertools.starmap(link, enumerate(arguments)))
