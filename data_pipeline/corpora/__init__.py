"""The built-in corpora."""

from data_pipeline.corpora.corpus import Corpus
from data_pipeline.corpora.funql import GEO_FUNQL
from data_pipeline.corpora.lambda_corpora import ATIS_LAMBDA, GEO_LAMBDA
from data_pipeline.corpora.prolog import GEO_PROLOG
from data_pipeline.corpora.sql_corpora import ATIS_SQL, GEO_SQL
from data_pipeline.corpora.wikisql import WIKISQL, WIKISQL_FULL
from data_pipeline.formalisms import TableSql

_ATIS = ATIS_LAMBDA, ATIS_SQL
_GEO = GEO_LAMBDA, GEO_SQL, GEO_FUNQL, GEO_PROLOG

CORPORA: dict[str, Corpus] = {
    corpus.name: corpus for corpus in (*_ATIS, *_GEO, WIKISQL, WIKISQL_FULL)
}


def has_tables(name: str) -> bool:
    """Returns whether each question of the corpus of that name comes with its own table."""
    return name in CORPORA and isinstance(CORPORA[name].formalism, TableSql)
