"""Meaning languages. Each parses to the shared `Tree`."""

from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus

FORMALISMS: dict[str, type[Formalism]] = {cls.name: cls for cls in (LambdaCalculus,)}
