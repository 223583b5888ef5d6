"""The corpora: built in, synthetic or a user's own."""

from data_pipeline.corpora.clinc import CLINC
from data_pipeline.corpora.cogs import COGS
from data_pipeline.corpora.corpus import Contents, Corpus
from data_pipeline.corpora.demo import DEMO
from data_pipeline.corpora.geo_terms import GEO_FUNQL, GEO_LENGTH, GEO_PROLOG
from data_pipeline.corpora.lambda_corpora import ATIS_LAMBDA, GEO_LAMBDA
from data_pipeline.corpora.own_data import OWN_DATA
from data_pipeline.corpora.scan import SCAN_JUMP, SCAN_LENGTH
from data_pipeline.corpora.sgd import SGD
from data_pipeline.corpora.slurp import SLURP
from data_pipeline.corpora.sql_corpora import ATIS_SQL, GEO_SQL
from data_pipeline.corpora.top import TOP, TOP_HINGLISH
from data_pipeline.corpora.wikisql import WIKISQL, WIKISQL_FULL
from data_pipeline.registry import Registry

CORPORA: Registry[Corpus] = Registry(
    "corpus",
    [
        *(ATIS_LAMBDA, ATIS_SQL, GEO_LAMBDA, GEO_SQL, GEO_FUNQL, GEO_LENGTH, GEO_PROLOG),
        *(COGS, SCAN_JUMP, SCAN_LENGTH, TOP, TOP_HINGLISH, WIKISQL, WIKISQL_FULL),
        *(SGD, SLURP, CLINC),
    ],
)


def find(name: str) -> Corpus:
    """Returns the corpus that `data.corpus` names."""
    return {corpus.name: corpus for corpus in (OWN_DATA, DEMO)}.get(name) or CORPORA[name]
