"""A parser writes canonical variables. A prediction gets back the names that its corpus uses."""

import collections
import contextlib
from collections.abc import Iterable, Mapping

from data_pipeline import MeaningError
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.tree import Role, Tree


def learn(meanings: Iterable[tuple[Tree, Tree]]) -> dict[str, str]:
    """Returns the usual name for each clue, given (as written, canonical) trees."""
    seen = []
    for written, canonical in meanings:
        as_written = {leaf.binding: leaf.token for leaf in tree.leaves(written)}
        seen += [(clues, as_written[binding]) for binding, clues in _clues(canonical).items()]
    renamed = {clues[0] for clues, name in seen if clues[0] != name}
    tables = []
    for sort in range(3):
        votes = collections.Counter((c[sort], name) for c, name in seen if c[0] in renamed)
        usual = dict(pair for pair, _ in reversed(votes.most_common()))
        tables.append((sum(votes[pair] - 1 for pair in usual.items()), usual))
    # The sort of clue that foretells most names rules, and the canonical name is the fallback.
    names = tables[0][1] | max(tables, key=lambda table: table[0])[1]
    return names if any(clue != name for clue, name in names.items()) else {}


def restore(meaning: Tree, names: Mapping[str, str], formalism: Formalism) -> Tree:
    """Returns a canonical meaning with the learned names, unless they change what it means."""
    chosen = {
        binding: next(names[clue] for clue in reversed(clues) if clue in names)
        for binding, clues in _clues(meaning).items()
        if clues[0] in names
    }
    tokens = [chosen.get(leaf.binding, leaf.token) for leaf in tree.leaves(meaning)]
    # Only the formalism knows the scopes, in which one new name may capture another.
    with contextlib.suppress(MeaningError):
        renamed = formalism.assemble(tokens)
        if tree.normal_form(renamed) == tree.normal_form(meaning):
            return renamed
    return meaning


def _clues(meaning: Tree) -> dict[str, tuple[str, str, str]]:
    """Returns each variable's token, its table or binder, and its place since the last SELECT."""
    leaves = [leaf for leaf in tree.leaves(meaning) if leaf.token != "AS"]
    tokens = ["", *(leaf.token for leaf in leaves), ""]
    counts: collections.Counter[str] = collections.Counter()
    clues = {}
    for before, leaf, after in zip(tokens, leaves, tokens[2:], strict=False):
        if leaf.token == "SELECT":
            counts[""] = 0
        elif leaf.role is Role.VARIABLE and after != "." and leaf.binding not in clues:
            clues[leaf.binding] = leaf.token, f"{before} {counts[before]}", f"#{counts['']}"
            counts.update([before, ""])
    return clues
