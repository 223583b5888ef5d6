"""Plain tokens that are a head with a list of clauses, in a grammar that the pairs show.

GET event FILTER start gt next monday ORDERBY start TOP 3
"""

from data_pipeline.formalisms.clause_lists.notation import ClauseLists
