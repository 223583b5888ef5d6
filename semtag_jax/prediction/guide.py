"""What decoding knows besides the networks. A run folder holds it as one JSON file."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from data_pipeline.execution import Schema
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.prediction import reranking
from semtag_jax.prediction.confidence import Calibration
from semtag_jax.prediction.counts import CountModel


@dataclasses.dataclass(frozen=True)
class Guide:
    """The defaults are for a run folder that has no such file.

    Attributes:
        grammar: The rules of `decode.constrained`.
        schema: The tables that `decode.rerank` tries each query on.
        weights: Those of `decode.rerank`.
        count_model: That of `decode.count_model`.
        calibration: That of `decode.calibrate`.
    """

    grammar: Grammar | None = None
    schema: Schema | None = None
    weights: reranking.Features = reranking.PRIOR
    count_model: CountModel | None = None
    calibration: Calibration | None = None

    def with_weights_of(self, other: Self) -> Self:
        """Returns this guide with all that another of the same settings has fitted on dev."""
        calibration = self.calibration
        if calibration and other.calibration:
            calibration = dataclasses.replace(calibration, weights=other.calibration.weights)
        return dataclasses.replace(self, weights=other.weights, calibration=calibration)

    def to_json(self) -> dict[str, Any]:
        return {
            "grammar": self.grammar and dataclasses.asdict(self.grammar),
            "schema": self.schema and self.schema.tables,
            "weights": self.weights._asdict(),
            "count_model": self.count_model and self.count_model.shares,
            "calibration": self.calibration and self.calibration.to_json(),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            fields["grammar"] and Grammar(**fields["grammar"]),
            Schema(fields["schema"]) if fields["schema"] else None,
            reranking.Features(**fields["weights"]),
            CountModel(fields["count_model"]) if fields.get("count_model") else None,
            Calibration.from_json(fields["calibration"]) if fields.get("calibration") else None,
        )
