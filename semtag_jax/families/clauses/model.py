"""Scores a query by how well its clauses tag the question's words. It runs in JAX or in NumPy.

A query q is a set of clauses, and each clause offers some tags. Every word i takes one tag that
names something and one that operates, or the null tag, whose score is 0. The alignment z is
summed out, as in Eq. 10 of the paper, which is easy since words choose independently:

    score(q) = θ · φ(q) + Σ_i Σ_list log(1 + Σ_{t ∈ tags(q) ∩ list} exp a(i, t))

a(i, t) adds up how well the word names the tag's symbol, how well its neighbours suit the tag's
role, and how far it is from the clause's value. No weight of it belongs to one column.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from jaxtyping import Float

from semtag_jax.families.clauses.options import NAMING_ROLES

# The measures of likeness overlap, so their sum is softly capped.
_SUREST_NAMING = 11.5
# An array of NumPy or of JAX.
_Array = Any
_Arrays = Mapping[str, _Array]


def tag_scores(params: _Arrays, row: _Arrays, xp: ModuleType = np) -> Float[_Array, "tags n"]:
    """Returns exp a(i, t), with 0 for padding."""
    roles = row["roles"]
    naming = (params["likeness"] + params["likeness_by_role"])[roles]
    scores = -xp.logaddexp(-xp.einsum("tnm,tm->tn", row["likeness"], naming), -_SUREST_NAMING)
    contexts = (params["contexts"][row["contexts"]] * (row["contexts"] > 0)[..., None]).sum(axis=1)
    scores += contexts.T[roles] + params["distances"][row["distances"], roles[:, None]]
    return xp.exp(scores) * row["words"]


def offers(
    tags: Float[_Array, "tags n"], row: _Arrays, xp: ModuleType = np
) -> Float[_Array, "options 2n"]:
    """Returns what each option adds to each word's sum, for the naming tags and for the others."""
    is_naming = (row["roles"] < len(NAMING_ROLES))[:, None]
    both = xp.concatenate([tags * is_naming, tags * ~is_naming], axis=1)
    padded = xp.concatenate([xp.zeros_like(both[:1]), both])
    return padded[row["option_tags"].T].sum(axis=0)


def feature_scores(params: _Arrays, features: _Array) -> _Array:
    """Returns θ · φ for lists of features' numbers, in which 0 is padding."""
    return (params["features"][features] * (features > 0)).sum(axis=-1)


def option_scores(params: _Arrays, row: _Arrays) -> Float[_Array, " options"]:
    """Returns θ · φ for each option's own features, and for its tags that no word supports."""
    unsaid = row["unsaid"][row["option_tags"] - 1] * (row["option_tags"] > 0)
    return feature_scores(params, row["option_features"]) + feature_scores(params, unsaid)


def query_scores(params: _Arrays, row: _Arrays, xp: ModuleType = np) -> Float[_Array, " queries"]:
    """Returns score(q) for each query of a row."""
    offered = offers(tag_scores(params, row, xp), row, xp)
    return sums(params, offered, option_scores(params, row), row, xp)


def sums(
    params: _Arrays, offered: _Array, of_options: _Array, queries: _Arrays, xp: ModuleType = np
) -> Float[_Array, " queries"]:
    """Returns score(q), given the `offers` and the `option_scores` of a question."""
    chosen = queries["query_options"].astype(np.float32)
    words = xp.log1p(chosen @ offered).sum(axis=1)
    return words + chosen @ of_options + feature_scores(params, queries["query_features"])
