"""The ranker's working record. Only ranking, and the fitting of its weights, may import it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from data_pipeline.entities import Reading
from data_pipeline.formalisms import Tree
from data_pipeline.grounding import Source
from semtag_jax.prediction.parse import Parse
from semtag_jax.prediction.reranking import Features


class ParseInContext(NamedTuple):
    """A parse while it is being ranked, with what that needs to know of it.

    Attributes:
        parse: What the user will get.
        features: What the reranker weighs.
        reading: The way of linking the question that it came from.
        tokens: The meaning, as the parser wrote it.
        tree: The meaning with its constants, if it is valid.
        objections: The checks that it fails.
        excused: Those of them that only lower its confidence.
        is_callable: False if it is a call that breaks its schema, lacks a required argument or has
            a name that does not exist.
        sources: Those of its `Candidate`.
        on_topic: Likewise.
    """

    parse: Parse
    features: Features = Features()
    reading: Reading = Reading((), (), {}, 0.0)
    tokens: Sequence[str] = ()
    tree: Tree | None = None
    objections: Sequence[str] = ()
    excused: Sequence[str] = ()
    is_callable: bool = True
    sources: Sequence[Source] = ()
    on_topic: float | None = None

    def amended(self, **fields: Any) -> Self:
        """Returns it with some fields of its parse replaced."""
        return self._replace(parse=self.parse.replaced(**fields))
