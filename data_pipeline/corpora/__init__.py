"""The built-in corpora."""

from data_pipeline.corpora.corpus import Corpus
from data_pipeline.corpora.funql import GEO_FUNQL
from data_pipeline.corpora.lambda_corpora import ATIS_LAMBDA, GEO_LAMBDA
from data_pipeline.corpora.sql_corpora import ATIS_SQL, GEO_SQL

CORPORA: dict[str, Corpus] = {
    corpus.name: corpus for corpus in (ATIS_LAMBDA, GEO_LAMBDA, ATIS_SQL, GEO_SQL, GEO_FUNQL)
}
