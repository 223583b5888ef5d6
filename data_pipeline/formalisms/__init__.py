"""Meaning languages. Each parses to the shared `Tree`."""

from data_pipeline.formalisms.clause_lists import ClauseLists
from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.conjunctions import Conjunctions
from data_pipeline.formalisms.detection import FORMALISMS, detect
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.labelled_brackets import LabelledBrackets
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus
from data_pipeline.formalisms.sql import Sql
from data_pipeline.formalisms.structured import Calls, Json
from data_pipeline.formalisms.table_sql import TableSql
from data_pipeline.formalisms.terms import Terms
from data_pipeline.formalisms.tokens import Tokens
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree
