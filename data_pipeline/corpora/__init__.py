"""The built-in corpora."""

from data_pipeline.corpora.corpus import Corpus
from data_pipeline.corpora.lambda_corpora import ATIS_LAMBDA, GEO_LAMBDA

CORPORA: dict[str, Corpus] = {corpus.name: corpus for corpus in (ATIS_LAMBDA, GEO_LAMBDA)}
