"""Variables as De Bruijn indices (Jia and Liang 2016), so that a phrase reads alike anywhere."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import ClassVar

from data_pipeline import MeaningError
from data_pipeline.formalisms import Formalism, tree
from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.tree import Leaf, Node, Role

_NEW = "NV"
_INDEX = re.compile(r"V([0-9]{1,9})")
_RESERVED = re.compile(rf"\\*({_NEW}|{_INDEX.pattern})")
# Not a name: a dangling `V3` would pass for a fresh Prolog variable.
_UNBOUND = "<unbound>"
_MAX_VARIABLES = 64


@dataclasses.dataclass(frozen=True)
class DeBruijn(Codec):
    """A variable is `NV` when new, and later `V0`, `V1`, … counting back from the newest.

    Any tokens are restored exactly: a variable that comes out of turn keeps its name, and a real
    token that looks like an index gets a backslash.

    >>> " ".join(DeBruijn(("A", "B")).encode("lake ( A ) , loc ( A , B ) , dry ( A )".split()))
    'lake ( NV ) , loc ( V0 , NV ) , dry ( V1 )'

    Attributes:
        variables: The names that the formalism gives to variables, in order.
    """

    name: ClassVar[str] = "de_bruijn"
    variables: tuple[str, ...]

    def encode(self, tokens: Sequence[str]) -> list[str]:
        numbers: dict[str, int] = {}
        encoded = []
        for token in tokens:
            count = len(numbers)
            if token in numbers:
                encoded.append(f"V{count - 1 - numbers[token]}")
            elif count < len(self.variables) and token == self.variables[count]:
                numbers[token] = count
                encoded.append(_NEW)
            else:
                is_reserved = "V" in token and _RESERVED.fullmatch(token)
                encoded.append("\\" + token if is_reserved else token)
        return encoded

    def decode(self, tokens: Sequence[str]) -> list[str]:
        names = dict(enumerate(self.variables))
        newest = -1
        decoded = []
        for token in tokens:
            if token == _NEW:
                newest += 1
                decoded.append(names.get(newest, _UNBOUND))
            elif index := _INDEX.fullmatch(token):
                decoded.append(names.get(newest - int(index[1]), _UNBOUND))
            else:
                decoded.append(token[1:] if _RESERVED.fullmatch(token) else token)
        return decoded


def learn_de_bruijn(meanings: Sequence[Sequence[str]], formalism: Formalism) -> Codec:
    """Returns the codec for the formalism's variables, or the identity if no meaning has any."""
    names = variable_names(formalism)
    return DeBruijn(names) if names and any(names[0] in tokens for tokens in meanings) else Codec()


def de_bruijn_tokens(tokens: Sequence[str], formalism: Formalism) -> list[str]:
    """Returns any tokens with indices. If they are well formed, variables may have any names."""
    with contextlib.suppress(MeaningError):
        tokens = tree.tokens(formalism.canonical(formalism.parse(formalism.write(tokens))))
    return DeBruijn(variable_names(formalism)).encode(tokens)


@functools.cache
def variable_names(formalism: Formalism) -> tuple[str, ...]:
    """Returns what `canonical` calls a row of nameless variables, if it names them at all."""
    row = Node(tuple(Leaf("", Role.VARIABLE, binding=str(i)) for i in range(_MAX_VARIABLES)))
    return tuple(v.token for v in tree.leaves(formalism.canonical(row)) if v.binding and v.token)
