"""The table of formalisms, and which of them a corpus is in."""

from collections.abc import Mapping, Sequence
from typing import Any

from data_pipeline import MeaningError
from data_pipeline.formalisms.clause_lists import ClauseLists
from data_pipeline.formalisms.conjunctions import Conjunctions
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.frames import Framed
from data_pipeline.formalisms.labelled_brackets import LabelledBrackets
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus
from data_pipeline.formalisms.sql import Sql
from data_pipeline.formalisms.structured import Calls, Json
from data_pipeline.formalisms.table_sql import TableSql
from data_pipeline.formalisms.terms import Terms
from data_pipeline.formalisms.tokens import Tokens
from data_pipeline.registry import Registry
from data_pipeline.sampling import evenly_spaced

# Of two that read as many meanings, the earlier is detected.
FORMALISMS: Registry[type[Formalism]] = Registry(
    "formalism",
    [
        Sql,
        Conjunctions,
        Json,
        Calls,
        LabelledBrackets,
        LambdaCalculus,
        Terms,
        TableSql,
        ClauseLists,
        Tokens,
    ],
)

_SAMPLE_SIZE = 200


def detect(meanings: Sequence[str], utterances: Sequence[str] = ()) -> Formalism:
    """Returns the formalism that reads most of the meanings, fitted to their notation.

    The rows that it cannot read are then the malformed ones. With no majority, it is `Tokens`,
    unless the meanings' `utterances` are given and show them to be `ClauseLists`.
    """
    sample = evenly_spaced(meanings, _SAMPLE_SIZE)
    best: Formalism = Tokens()
    most = len(sample) // 2
    for kind in FORMALISMS.with_plugins().values():
        # Terms and λ-calculus read almost any brackets, and so would win by the malformed rows.
        if isinstance(best, Framed) and kind in (LambdaCalculus, Terms):
            continue
        if issubclass(kind, Framed) and not kind.suits(sample):
            continue
        evidence = list(filter(kind.resembles, sample))
        for formalism in kind.variants() if evidence else ():
            if (
                most < len(evidence)
                and (read := sum(_reads(formalism, m) for m in evidence)) > most
            ):
                best, most = formalism, read
    if not utterances:
        return best.fit(meanings)
    pairs = list(zip(utterances, meanings, strict=True))
    if isinstance(best, Tokens) and ClauseLists.shown_by(pairs):
        best = ClauseLists()
    return best.fit_to_pairs(pairs)


def from_json(fields: Mapping[str, Any]) -> Formalism:
    """Undoes `Formalism.to_json`."""
    notation = {key: _frozen(value) for key, value in fields.items()}
    return FORMALISMS[str(notation.pop("name"))](**notation)  # type: ignore[arg-type]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _reads(formalism: Formalism, meaning: str) -> bool:
    try:
        formalism.parse(meaning)
    except MeaningError:
        return False
    return True
