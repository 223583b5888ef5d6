"""What ranks a parser's candidates and gives their confidence. decoding.json holds it."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from data_pipeline.execution.geoquery.types import FactTypes
from data_pipeline.schemas import Schema
from semtag_jax.prediction import reranking
from semtag_jax.prediction.confidence import Calibration
from semtag_jax.prediction.counts import CountModel


@dataclasses.dataclass(frozen=True)
class RankerModels:
    """The defaults are for a run folder that has no such file.

    Attributes:
        schema: The tables that `decode.rerank` tries each query on.
        weights: Those of `decode.rerank`.
        count_model: That of `decode.count_model`.
        calibration: Gives the confidence. Without it, that is the parser's or the reranker's own.
        types: The types that `decode.rerank` checks each meaning against.
    """

    schema: Schema | None = None
    weights: reranking.Features = reranking.PRIOR
    count_model: CountModel | None = None
    calibration: Calibration | None = None
    types: FactTypes | None = None

    def with_weights_of(self, other: Self) -> Self:
        """Returns these models with the weights that another run has fitted on dev."""
        calibration = self.calibration
        if calibration and other.calibration:
            calibration = dataclasses.replace(calibration, weights=other.calibration.weights)
        return dataclasses.replace(self, weights=other.weights, calibration=calibration)

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": self.schema and self.schema.tables,
            "weights": self.weights._asdict(),
            "count_model": self.count_model and self.count_model.shares,
            "calibration": self.calibration and self.calibration.to_json(),
            "types": self.types and self.types.signatures,
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            Schema(fields["schema"]) if fields["schema"] else None,
            reranking.Features(**fields["weights"]),
            CountModel(fields["count_model"]) if fields.get("count_model") else None,
            Calibration.from_json(fields["calibration"]) if fields.get("calibration") else None,
            FactTypes(fields["types"]) if fields.get("types") else None,
        )
