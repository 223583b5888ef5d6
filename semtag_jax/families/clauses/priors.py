"""The weights before training, to which training is drawn back. They hold for any database.

A tag starts at `_ANY_TAG`, so a word that names it gains about 6, and any other word nothing.
A clause that a query may lack costs a little less than one word gains.
"""

from collections.abc import Mapping

import numpy as np

from data_pipeline.batches import Arrays, Vocabulary
from data_pipeline.values import query_words
from semtag_jax.families.clauses import rows
from semtag_jax.families.clauses.naming import MEASURES
from semtag_jax.families.clauses.options import ROLES
from semtag_jax.families.clauses.query import AGGREGATES

_ANY_TAG = -4.0
_LIKENESS = {
    "stem": 5.0,
    "share": 4.5,
    "spelling": 0.5,
    "subject": 6.0,
    "cosine": 5.0,
    "nearest": 5.0,
    "sense": 10.5,
    "weak sense": 4.5,
    "aligned": 12.0,
    "together": 1.5,
    "neighbour": 12.0,
}
# "Cheapest" is about a price, and seldom asks to be shown one.
_SUBJECT_BY_ROLE = {"select": -1.0, "aggregate": -2.0}
CONTEXTS: Mapping[str, Mapping[str, float]] = {
    "always": dict.fromkeys(ROLES, _ANY_TAG) | {"owner": _ANY_TAG - 0.5},
    "filler": dict.fromkeys(
        ("rows", "select", "count", "aggregate", "group", "order", "test"), -2.0
    ),
    "first name": {"rows": 1.5, "select": 1.5, "count": 1.0, "aggregate": 1.0, "order": -1.0},
    "which first": {"rows": 1.0, "group": 2.0, "select": 0.5, "count": -2.0, "aggregate": -2.0},
    "first noun": {"rows": 1.5, "count": 1.0, "group": 1.0, "owner": -1.5},
    "before a name": {"owner": 1.0, "rows": -1.0, "group": -1.0},
    "after an owner": {"filter": -4.0},  # "Ana's manager" is not the manager Ana.
    "after count": {"count": 2.0, "group": -2.0, "rows": -1.0},
    "after sum": {"aggregate": 2.0, "group": -2.0},
    "after average": {"aggregate": 2.0, "group": -2.0},
    "after group": {"group": 2.5, "count": -1.0, "aggregate": -1.0},
    "after weak group": {"group": 1.0, "order": 1.0},
    "before a word such as number": {"select": 2.0, "count": -3.0},
    "after weak present": {"test": 1.5},
    "before a value": {"grouping": -3.0},
    "after sorted": {"order": 2.0},
    **{f"after {end}": {"order": 1.0, "aggregate": 1.0} for end in ("highest", "lowest")},
    "after distinct": {"count": 1.0, "select": 1.0},
    **{f"after {sense}": {"test": 1.5} for sense in ("not", "null")},
}
# By the distance from the clause's value, where words before it are negative.
_DISTANCES = {
    "filter": {-4: 0.5, -3: 1.0, -2: 1.5, -1: 1.5, 1: 2.0, 2: 0.5},
    "operator": {-6: -6.0, -5: -1.0, 2: -1.0, 3: -6.0, 4: -6.0},
    "value": dict.fromkeys(rows.DISTANCES, -6.0) | {0: 13.0},
}
FEATURES = {
    # Clauses.
    "group": -5.0,
    "order": -2.5,
    "test": -6.5,
    "unsaid limit": -1.5,
    "unsaid limit 1": 1.5,
    "select ROWS rows": 1.0,
    "select plain key": -2.0,
    "select DISTINCT key": -4.0,
    "select DISTINCT text": -2.0,
    "select COUNT DISTINCT text": -3.0,
    "select MIN number": -1.5,
    "select MAX number": -1.5,
    "select MIN date": -1.5,
    "select MAX date": -1.5,
    "select AVG number": -1.5,
    "select SUM number": -0.5,
    "group by free text": -1.5,
    "group plain key": -4.0,
    "group plain number": -6.5,
    "group plain date": -2.0,
    "group plain expression": -1.0,
    "order plain text": -2.5,
    "order plain key": -3.0,
    "order plain expression": -3.0,
    "order GROUP KEY rows": -2.0,
    "order plain text descends=False": 1.0,
    "test yes": 3.0,
    "test no": 0.5,
    "test not null": 1.5,
    "test learned": 2.0,
    "test absent": 0.5,
    "test present": 1.0,
    "test subquery": 0.5,
    # Values.
    "cell near": -1.0,
    "cell partial label=False": -6.0,
    "cell partial label=True": -4.0,
    "cell in place of a pattern": -3.0,
    "cell in a subquery": -2.0,
    "skip one": 8.0,
    "pattern said=False": -8.0,
    "pattern held=False": -2.0,
    "ignores strong negation": -3.0,
    "follows weak negation": -2.0,
    "follows far negation": -2.0,
    "number aggregated=True": -3.0,
    "MEASURE aggregated=True": 2.0,
    "number that is a period=True": -3.0,
    "number in range": 1.0,
    "number out of range": -3.0,
    "number near range": -0.5,
    "number compared=False": -3.0,
    "key compared=False": -3.5,
    "key compared=True": -6.0,
    "MEASURE compared=False": -7.0,
    "COUNT compared=False": -9.0,
    "COUNT compared=True": -3.0,
    "expression compared=False": -5.0,
    "expression compared=True": -2.0,
    "limit compared=True": -5.0,
    "limit before a table": 2.0,
    "limit before a column": -3.0,
    "limit beside a superlative": 3.0,
    "MEASURE before a table": 2.0,
    "number before a table": -4.0,
    "key before a table": -4.0,
    "number compared=False named=False": -4.0,
    "key compared=False named=False": -4.0,
    "follows its table": 1.5,
    "own date of a row that is met": -7.0,
    "date nullable=True": -1.0,
    "first date of its table": 1.0,
    # Tags that no word supports.
    **{f"unsaid function {sense}": -5.0 for sense in ("average", *query_words.EXTREMES)},
    **{f"unsaid direction {sense}": -2.0 for sense in query_words.EXTREMES},
    **{f"unsaid modifier {sense}": -4.0 for sense in ("null", "absent", "not", "average")},
    **{f"unsaid {role} column": -4.0 for role in ("select", "count", "group", "test")},
    **{f"unsaid {role} table": -4.0 for role in ("group", "test")},
    **{f"unsaid {role} table": -1.0 for role in ("rows", "count")},
    "unsaid aggregate column": -2.0,
    "unsaid order column": -1.0,
    "unsaid test expression": -3.0,
    "unsaid modifier expression": -3.0,
    "unsaid function count": -1.0,
    "unsaid owner role": -1.5,
    "unsaid filter role": -1.5,
    "unsaid grouping group": -0.5,
    # Whole queries.
    **{f"{function} of a named row=True": -3.0 for function in ("DISTINCT", *AGGREGATES)},
    "narrows a named row": -2.5,
    "measures a parent of each row": -6.0,
    **{f"ignores {sense}": -6.0 for sense in ("average", "not", "absent", *query_words.EXTREMES)},
    **{f"ignores {sense}": -2.0 for sense in ("count", "group", "distinct", "sorted", "null")},
    "limit of 1 for each": -3.0,
    "extreme of an unnamed column": -6.0,
    "extreme of the rows that are asked for": -4.0,
    "number in place of rows": -8.0,
    "which aggregate": -4.0,
    "when aggregate": -3.0,
    "when rows": -3.0,
    "when column": -1.5,
    "join": -0.75,
    "also": -4.0,
    "also unasked": -5.0,
    "also COUNT DISTINCT": -3.0,
    "another group with and=True": 2.0,
    "another group with and=False": -5.0,
    "also ROWS": -2.0,
    "group=True order=True having=False": 2.5,
    "group=True order=False having=True": 4.0,
    "order by a listed extreme": -4.0,
    "limit without order": -3.0,
    "superlative=True limit=False": -4.0,
    "superlative=False limit=unsaid": -4.0,
    "sums repeated rows": -10.0,
    "sums rows that others select": -4.0,
    "MAX of repeated rows": -3.0,
    "MIN of repeated rows": -3.0,
    "plain of repeated rows": -1.5,
    "selects from two relations": -1.0,
    "one of several selections is distinct": -3.0,
    "groups what it measures": -6.0,
    "order parent": -1.5,
    "order child": -8.0,
    "orders what it selects": -2.0,
    "shows what it fixes": -5.0,
    "lists the row that it names": -3.0,
    "filter date parent": -2.5,
    "filter date child": -1.0,
    "filter number parent": -0.5,
    "filter number child": -1.5,
    "tests a text twice": -2.0,
}


def weights(contexts: Vocabulary, features: Vocabulary) -> Arrays:
    """Returns the parameters of `model`, for vocabularies that hold all the names above."""
    params = {
        "likeness": np.array([_LIKENESS[measure] for measure in MEASURES], np.float32),
        "likeness_by_role": np.zeros((len(ROLES), len(MEASURES)), np.float32),
        "contexts": np.zeros((len(contexts), len(ROLES)), np.float32),
        "distances": np.zeros((1 + len(rows.DISTANCES), len(ROLES)), np.float32),
        "features": np.zeros(len(features), np.float32),
    }
    for role, weight in _SUBJECT_BY_ROLE.items():
        params["likeness_by_role"][ROLES.index(role), MEASURES.index("subject")] = weight
    for context, by_role in CONTEXTS.items():
        for role, weight in by_role.items():
            params["contexts"][contexts.number(context), ROLES.index(role)] = weight
    for role, by_distance in _DISTANCES.items():
        for distance, weight in by_distance.items():
            params["distances"][1 + rows.DISTANCES.index(distance), ROLES.index(role)] = weight
    for feature, weight in FEATURES.items():
        params["features"][features.number(feature)] = weight
    return params
