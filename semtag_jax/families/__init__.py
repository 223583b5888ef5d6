"""The kinds of parser, by name. Nothing outside a family's folder asks which one a run has.

A family has two halves. Its `Family` trains, and its `Predictor` loads a trained run and searches.
Each is imported only when it is used, so that prediction loads no training code.
"""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from data_pipeline.registry import Registry

if TYPE_CHECKING:
    from semtag_jax.families.family import Family
    from semtag_jax.families.predictor import Predictor


class Registration(NamedTuple):
    """A value of `parser.family`, and its two classes or their names as "module:Class"."""

    name: str
    family: "type[Family] | str"
    predictor: "type[Predictor] | str"

    def family_class(self) -> "type[Family]":
        return pkgutil.resolve_name(self.family) if isinstance(self.family, str) else self.family

    def predictor_class(self) -> "type[Predictor]":
        predictor = self.predictor
        return pkgutil.resolve_name(predictor) if isinstance(predictor, str) else predictor


def _built_in(name: str, prefix: str) -> Registration:
    folder = f"{__name__}.{name}"
    return Registration(
        name, f"{folder}.family:{prefix}Family", f"{folder}.predictor:{prefix}Predictor"
    )


# Where no family claims some pairs, the first that can read them is taken.
FAMILIES: Registry[Registration] = Registry(
    "family",
    [
        _built_in("seq2seq", "Seq2Seq"),
        _built_in("coarse2fine", "Coarse2Fine"),
        _built_in("grammar", "Grammar"),
        _built_in("spans", "Span"),
        _built_in("attach", "Attach"),
        _built_in("clauses", "Clause"),
    ],
)
