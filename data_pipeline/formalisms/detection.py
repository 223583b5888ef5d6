"""Tells the formalism of a corpus from its meanings."""

import re
from collections.abc import Sequence

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus
from data_pipeline.formalisms.sql import Sql
from data_pipeline.formalisms.terms import Terms
from data_pipeline.formalisms.tokens import Tokens

_SAMPLE_SIZE = 200
_SQL_WORDS = re.compile(r"\b(from|into|set)\b", re.IGNORECASE)
_SQL_START = re.compile(r"[\s(]*(select|with|insert|update|delete)\b", re.IGNORECASE)
_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")


def detect(meanings: Sequence[str]) -> Formalism:
    """Returns the formalism that reads most of the meanings, fitted to their notation.

    The rows that it cannot read are then the malformed ones. With no majority, it is `Tokens`.
    """
    sample = meanings[:: len(meanings) // _SAMPLE_SIZE + 1]
    # Parsing is too weak a test: `select(x)` is SQL, and a lone word is a term of both other kinds.
    queries = [m for m in sample if _SQL_START.match(m) and _SQL_WORDS.search(m)]
    bracketed = [m for m in sample if "(" in m]
    candidates: list[tuple[Formalism, list[str]]] = [(Sql(name), queries) for name in _DIALECTS]
    candidates += [(LambdaCalculus(), bracketed), (Terms(), bracketed)]

    best: Formalism = Tokens()
    most = len(sample) // 2
    for formalism, evidence in candidates:
        if most < len(evidence) and (read := sum(_reads(formalism, m) for m in evidence)) > most:
            best, most = formalism, read
    return best.fit(meanings)


def _reads(formalism: Formalism, meaning: str) -> bool:
    try:
        formalism.parse(meaning)
    except MeaningError:
        return False
    return True
