"""Rewrites the constants of a user's entries in the notation of the training meanings."""

import collections
import logging
from collections.abc import Iterator, Sequence

from data_pipeline import MeaningError
from data_pipeline.entities.lattice import Constant
from data_pipeline.entities.lexicon import Entry
from data_pipeline.formalisms import Formalism, Leaf
from data_pipeline.formalisms.tree import entities

_logger = logging.getLogger(__name__)


def resolve(
    entries: Sequence[Entry], known: Sequence[Leaf], formalism: Formalism
) -> Iterator[tuple[str, Constant]]:
    """Yields (phrase, constant) for the entries of a kind that some `known` entity has.

    An entry without a kind is the known constant of its name, or else may be of any kind.
    """
    by_name = collections.defaultdict(list)
    models: dict[bool, dict[str, Leaf]] = {False: {}, True: {}}  # For texts, and for numbers.
    for leaf in known:
        by_name[_name(leaf.phrase)].append(leaf)
        models[leaf.phrase[:1].isdigit()].setdefault(leaf.kind.casefold(), leaf)
    used = 0
    for entry in entries:
        kind, value = _kind_and_value(entry, formalism)
        namesakes = [e for e in by_name.get(_name(value), ()) if kind in ("", e.kind.casefold())]
        numeric = value[:1].isdigit()
        if namesakes:
            exact = [e for e in namesakes if e.token == formalism.constant(value, e)]
            constants = [Constant(e.kind, e.token) for e in exact or namesakes]
        else:
            like = models[numeric].get(kind) or models[not numeric].get(kind)
            likes = [like] if like else [] if kind else list(models[numeric].values())
            constants = [Constant(e.kind, formalism.constant(value, e)) for e in likes]
        used += bool(constants)
        yield from ((entry.phrase, constant) for constant in constants)
    if used < len(entries):
        _logger.log(
            logging.INFO if used else logging.WARNING,
            "%d of %d lexicon or database entries are left out: no training meaning has a linked "
            "entity of their type.",
            len(entries) - used,
            len(entries),
        )


def _name(value: str) -> str:
    return " ".join(value.replace("_", " ").casefold().split())


def _kind_and_value(entry: Entry, formalism: Formalism) -> tuple[str, str]:
    if entry.kind:
        return entry.kind.casefold(), entry.constant
    try:
        leaves = entities(formalism.parse(entry.constant))
    except MeaningError:
        leaves = []
    if len(leaves) == 1:
        kind = leaves[0].kind.casefold()
        # A formalism names a kind even for a constant that states none.
        stated = kind in entry.constant.casefold().replace(leaves[0].phrase.casefold(), "", 1)
        return kind if stated else "", leaves[0].phrase
    quote, inner = entry.constant[0], entry.constant[1:-1]
    if quote in "'\"" and inner and entry.constant.endswith(quote):
        return "", inner.replace(2 * quote, quote)
    return "", entry.constant
