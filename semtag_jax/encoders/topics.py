"""Whether a question is about what its label's training questions were about."""

import collections
import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from jaxtyping import Float

from semtag_jax.encoders.likeness import unit

# A question is as likely off topic as on it when its cosine is this share of a typical one's,
# and its log-odds change by 1 for each such share as `_SCALE`.
_EVEN_ODDS, _SCALE = 0.65, 0.07
# A label's typical cosine is drawn towards that of all labels, as if by so many questions.
_PRIOR_QUESTIONS = 5
_USUAL_COSINE = 0.6


@dataclasses.dataclass(frozen=True)
class Topics:
    """A direction for each label, so that no single question's vector is kept.

    Attributes:
        centres: The mean of each label's sentence vectors, at length 1.
        typical: The mean cosine of a label's question with the centre of its other questions.
    """

    centres: Mapping[str, Sequence[float]]
    typical: Mapping[str, float]

    @classmethod
    def learn(cls, sentences: Iterable[tuple[str, Float[np.ndarray, " d"]]]) -> Self:
        """Takes the label and the vector of each sentence."""
        by_label = collections.defaultdict(list)
        for label, vector in sentences:
            by_label[label].append(unit(vector))
        centres, cosines = {}, {}
        for label, listed in by_label.items():
            vectors = np.stack(listed).astype(float)
            centres[label] = unit(vectors.sum(axis=0)).round(4).tolist()
            others = unit(vectors.sum(axis=0) - vectors)
            cosines[label] = np.sum(vectors * others, axis=1).tolist() if len(listed) > 1 else []
        overall = np.mean([_USUAL_COSINE, *(c for listed in cosines.values() for c in listed)])
        typical = {
            label: round(float(np.mean([*listed, *[overall] * _PRIOR_QUESTIONS])), 4)
            for label, listed in cosines.items()
        }
        return cls(centres, typical)

    def log_odds(self, label: str, sentence: Float[np.ndarray, " d"]) -> float:
        """Returns the log-odds that a sentence is on a label's topic. Without one, it always is."""
        if label not in self.centres:
            return np.inf
        cosine = self._directions[label] @ unit(sentence.astype(float))
        return float(cosine / max(self.typical[label], 0.1) - _EVEN_ODDS) / _SCALE

    @functools.cached_property
    def _directions(self) -> dict[str, np.ndarray]:
        return {label: np.array(centre) for label, centre in self.centres.items()}
