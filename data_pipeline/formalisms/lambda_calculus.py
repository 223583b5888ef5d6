"""λ-calculus as s-expressions, spaced or not, typed or not.

( lambda $0 e ( and ( flight $0 ) ( to $0 ci0 ) ) )
(lambda $0:e (and:<t*,t> (lake:<l,t> $0) (in:<lo,<lo,t>> $0 peru:co)))
"""

import collections
import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms import graphs
from data_pipeline.formalisms.formalism import MAX_DEPTH, NUMBER, Formalism, check_length
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree, rename_variables

# A variable is cut from its type, so that `$0:e` and `$0` share a token.
_TOKEN = re.compile(r'[()]|\$\w+(?=:)|"[^"]*"[^\s()]*|[^\s()]+')
_STRUCTURAL = {"lambda", "and", "exists"}
_COMMUTATIVE = {"and", "or"}
_BINDERS = {"lambda", "exists", "forall", "the", "count", "sum", "min", "max", "argmin", "argmax"}
_OPEN, _CLOSE = Leaf("("), Leaf(")")
_shared = functools.lru_cache(maxsize=1 << 16)  # Most leaves recur, and are slow to make.


@dataclasses.dataclass(frozen=True)
class LambdaCalculus(graphs.Graphed):
    """Symbols are the predicates, except `lambda`, `and` and `exists`.

    Entity linking aligns a predicate with its entity when its other arguments are variables, as
    in `( day $0 da0 )`. A function of the entity alone, as in `( population c0 )`, has a word of
    its own, which EM finds.

    The graph is the expression itself. A variable is a leaf like any other.
    """

    name: ClassVar[str] = "lambda"
    spaced: bool = True
    variable_prefix: str = "$"

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return "(" in meaning  # A lone word would parse too.

    def tokenize(self, meaning: str) -> list[str]:
        return _TOKEN.findall(meaning)

    def parse(self, meaning: str) -> Tree:
        return _parsed(self, meaning)

    def assemble(self, tokens: Sequence[str]) -> Tree:
        check_length(tokens)
        # The items of each open bracket, and the variables in scope there.
        stack: list[tuple[list[Tree], dict[str, str]]] = [([], {})]
        for position, token in enumerate(tokens):
            items, scope = stack[-1]
            if token == "(":
                if len(stack) > MAX_DEPTH:
                    raise MeaningError(f"brackets nest more than {MAX_DEPTH} deep")
                stack.append(([], scope))
            elif token == ")":
                if len(stack) == 1:
                    raise MeaningError(f"the ')' at token {position + 1} closes nothing")
                stack.pop()
                stack[-1][0].append(_application(items))
            elif len(stack) > 1 and not items and not _is_variable(token, scope):
                items.append(_predicate(token))
            else:
                if _binds(items, token):
                    stack[-1] = items, scope = items, {**scope, token: str(position)}
                items.append(_argument(token, items, scope, self))
        if len(stack) > 1:
            raise MeaningError(f"{len(stack) - 1} '(' never closed")
        if len(stack[0][0]) != 1:
            raise MeaningError(f"expected one expression, found {len(stack[0][0])}")
        return stack[0][0][0]

    def write(self, tokens: Sequence[str]) -> str:
        text = re.sub(r"(\$\w+) :", r"\1:", " ".join(tokens))
        if self.spaced:
            return text
        return re.sub(r'("[^"]*")|(?<=\() | (?=\))', lambda match: match[1] or "", text)

    def fit(self, meanings: Sequence[str]) -> Self:
        spaced = sum(meaning.count("( ") for meaning in meanings)
        brackets = sum(meaning.count("(") for meaning in meanings)
        prefixes = collections.Counter(re.findall(r"(\$[a-z_]*)\d", " ".join(meanings)))
        prefix = max(prefixes, key=prefixes.__getitem__, default="$")
        return dataclasses.replace(self, spaced=2 * spaced >= brackets, variable_prefix=prefix)

    def canonical(self, tree: Tree) -> Tree:
        return rename_variables(tree, lambda number: f"{self.variable_prefix}{number}")

    def constant(self, value: str, like: Leaf) -> str:
        suffix = like.token.removeprefix(_name_and_type(like.token)[0])
        if like.token.startswith('"'):
            return '"' + value.replace('"', "'") + '"' + suffix
        return re.sub(r"[\s()]+", "_", value) + suffix

    def graph(self, tree: Tree) -> graphs.Graph:
        return graphs.unfold(tree, _expand)

    def ungraph(self, graph: graphs.Graph) -> list[str]:
        return graphs.fold(graph, _join)


def _expand(tree: Tree) -> tuple[str, list[tuple[str, Tree]]]:
    """A bracket that is not a name with arguments is labelled "("."""
    match tree:
        case Leaf(token):
            return token, []
        case Node((_, Leaf(label), Node(arguments, commutative=True), _)):
            return label, graphs.numbered(arguments, commutative=True)
        case Node((_, Leaf(label), first, *others, _)):
            return label, graphs.numbered([first, *others])
    return "(", graphs.numbered(tree.children[1:-1])


def _join(label: str, arguments: list[tuple[str, list[str]]]) -> list[str]:
    inside = [token for _, tokens in arguments for token in tokens]
    opening = ["("] if label == "(" else ["(", label]
    return [*opening, *inside, ")"] if arguments else [label]


def _name_and_type(token: str) -> tuple[str, str]:
    name, colon, kind = token.rpartition(":")
    return (name, kind) if colon and name and '"' not in kind else (token, "")


def _operator(tree: Tree) -> str:
    """Returns `and` for any of `and`, `_and` and `and:<t*,t>`."""
    return tree.token.partition(":")[0].lstrip("_") if isinstance(tree, Leaf) else ""


def _is_variable(token: str, scope: dict[str, str]) -> bool:
    return token.startswith("$") or token in scope


def _binds(items: list[Tree], token: str) -> bool:
    is_name = token.startswith("$") or (len(token) == 1 and token.isalpha())
    return is_name and len(items) == 1 and _operator(items[0]) in _BINDERS


@functools.lru_cache(maxsize=1 << 12)  # Pairs share meanings, and a run reads each several times.
def _parsed(formalism: LambdaCalculus, meaning: str) -> Tree:
    return formalism.assemble(formalism.tokenize(meaning))


@_shared
def _predicate(token: str) -> Leaf:
    leaf = Leaf(token)
    return leaf if _operator(leaf) in _STRUCTURAL else Leaf(token, Role.SYMBOL)


def _argument(token: str, items: list[Tree], scope: dict[str, str], formalism: Formalism) -> Leaf:
    if _is_variable(token, scope):
        return _variable(token, scope.get(token, token))
    if token.startswith(":") or (len(items) == 2 and _operator(items[0]) == "lambda"):
        return Leaf(token)  # The type of a variable.
    return _constant(token, formalism)


@_shared
def _variable(token: str, binding: str) -> Leaf:
    return Leaf(token, Role.VARIABLE, binding=binding)


@_shared
def _constant(token: str, formalism: Formalism) -> Leaf:
    if marker := formalism.marker(token):
        return marker
    name, kind = _name_and_type(token)
    kind = kind.lstrip("_") or ("number" if NUMBER.fullmatch(name) else "entity")
    return Leaf(token, Role.ENTITY, kind=kind, phrase=name.strip('"').replace("_", " ").strip())


def _application(items: list[Tree]) -> Node:
    if not items:
        raise MeaningError("'( )' is empty")
    head, *arguments = items
    if _operator(head) in _COMMUTATIVE and arguments:
        arguments = [Node(tuple(arguments), commutative=True)]
    elif isinstance(head, Leaf) and head.role is Role.SYMBOL:
        arguments = _link(head.token, arguments)
    return Node((_OPEN, head, *arguments, _CLOSE))


def _link(predicate: str, arguments: list[Tree]) -> list[Tree]:
    others = [a for a in arguments if not (isinstance(a, Leaf) and a.role is Role.VARIABLE)]
    match others:
        case [Leaf(role=Role.ENTITY) as entity] if len(arguments) > 1:
            linked = dataclasses.replace(entity, implies=predicate)
            return [linked if argument is entity else argument for argument in arguments]
    return arguments
