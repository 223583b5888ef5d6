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
_SQL_START = re.compile(r"[\s(]*(select|with|insert|update|delete)\b", re.IGNORECASE)
_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")


def detect(meanings: Sequence[str]) -> Formalism:
    """Returns the formalism that reads most of the meanings, fitted to their notation.

    The rows that it cannot read are then the malformed ones. With no majority, it is `Tokens`.
    """
    sample = meanings[:: len(meanings) // _SAMPLE_SIZE + 1]
    candidates: list[Formalism] = []
    # A lone word is both a λ term and a Prolog term, and is evidence for neither.
    evidence = [meaning for meaning in sample if "(" in meaning or _SQL_START.match(meaning)]
    if any(map(_SQL_START.match, evidence)):
        candidates += [Sql(dialect) for dialect in _DIALECTS]
    candidates += [LambdaCalculus(), Terms()]

    best: Formalism = Tokens()
    most = len(sample) // 2
    for formalism in candidates:
        if most < len(evidence) and (read := sum(_reads(formalism, m) for m in evidence)) > most:
            best, most = formalism, read
    return best.fit(meanings)


def _reads(formalism: Formalism, meaning: str) -> bool:
    if "(" not in meaning and not isinstance(formalism, Sql):
        return False
    try:
        formalism.parse(meaning)
    except MeaningError:
        return False
    return True
