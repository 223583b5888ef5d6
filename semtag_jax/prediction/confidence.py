"""The probability that a parse is right, by logistic regression on the evidence."""

import dataclasses
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from data_pipeline import text
from data_pipeline.formalisms import Role, tree
from semtag_jax.prediction import reranking
from semtag_jax.prediction.context import ParseInContext
from semtag_jax.prediction.ibm_model1 import IbmModel1


class Evidence(NamedTuple):
    """What is known of a parse. The same fields hold the weights.

    Attributes:
        always: 1, for the intercept.
        belief: log p, where p is its probability under the parser or the reranker.
        doubt: log(1 − p). With two weights, this is beta calibration (Kull et al. 2017).
        unknown: How many words training never saw, and the meaning does not take as values.
        new_values: How many such words it does take.
        fit: The mean of `IbmModel1.log_odds`, which is low if it leaves words unexplained.
        support: `IbmModel1.support`, which is low if no word speaks for one of its symbols.
        on_topic: The log-probability that the question is on the training pairs' topic.
        warnings: The number of its warnings.
        objection: 1 if it fails a check that bars it, and otherwise 0.
    """

    always: float
    belief: float
    doubt: float
    unknown: float
    new_values: float
    fit: float
    support: float
    on_topic: float
    warnings: float
    objection: float = 0.0


# The weights of a run that has no dev pairs, and those that fitting is drawn towards. Dev has no
# question on another topic, so it can hardly move that weight.
PRIOR = Evidence(0.0, 1.0, -1.0, -2.5, -0.2, 0.0, 0.0, 1.0, -3.0, -2.0)
_PRIOR_DEVIATION = Evidence(1.0, 0.5, 1.0, 0.3, 0.5, 0.3, 0.3, 0.02, 0.7, 1.0)
# However sure a parser is, other evidence must be able to outweigh it.
_LEAST_BELIEF, _LEAST_DOUBT = 1e-30, 0.02


@dataclasses.dataclass(frozen=True)
class Calibration:
    """IBM Model 1 of the training pairs, and weights from dev.

    Attributes:
        skips_values: Whether the words of a copied value, which may be any, say nothing of the
            topic and count once for each value. Weights are fitted for one way or the other.
    """

    words_given_symbols: IbmModel1
    weights: Evidence = PRIOR
    skips_values: bool = True

    def confidence(self, first: ParseInContext) -> float:
        log_odds = sum(map(operator.mul, self.weights, self.evidence(first)))
        return math.exp(-np.logaddexp(0, -log_odds))

    def evidence(self, first: ParseInContext) -> Evidence:
        parse, words, tokens = first.parse, first.reading.words, first.tokens
        unknown = len(unexplained_words(first))
        topic_words, new_values = list(words), len(parse.unknown_words) - unknown
        if self.skips_values and (outside := _outside_values(first)):
            topic_words, new_values = outside, min(new_values, len(parse.spans) or new_values)
        odds = self.words_given_symbols.log_odds(topic_words, tokens)
        evidence = Evidence(
            always=1,
            belief=math.log(max(parse.confidence, _LEAST_BELIEF)),
            doubt=math.log(max(1 - parse.confidence, _LEAST_DOUBT)),
            unknown=unknown,
            new_values=new_values,
            fit=sum(odds) / len(odds),
            support=self.words_given_symbols.support(words, tokens),
            on_topic=-np.logaddexp(0, -sum(odds)),
            warnings=len(parse.warnings),
            objection=bool(first.objections),
        )
        if first.on_topic is None:
            return evidence
        return evidence._replace(unknown=0, new_values=0, on_topic=first.on_topic)

    def fitted(self, dev: Sequence[tuple[ParseInContext, bool]]) -> Self:
        """Returns the calibration with its weights fitted on dev.

        `dev` has each question's first parse, which must be valid, and whether that is right.
        """
        choices = [
            (np.outer((0, 1), self.evidence(first)), int(right), 1.0) for first, right in dev
        ]
        weights = reranking.most_probable(choices, PRIOR, _PRIOR_DEVIATION)
        return dataclasses.replace(self, weights=Evidence(*weights))

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": self.weights._asdict(),
            "wording": self.words_given_symbols.counts,
            "skips_values": self.skips_values,
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        weights = Evidence(**fields["weights"])
        return cls(IbmModel1(fields["wording"]), weights, fields.get("skips_values", False))


def _outside_values(first: ParseInContext) -> list[str]:
    """Returns the words that no value takes. A marker stays, since it tells the value's kind."""
    reading, values = first.reading, [span.text for span in first.parse.spans]
    values += [leaf.phrase for leaf in tree.entities(first.tree)] if first.tree else []
    taken = set(map(text.folded, text.pieces(" ".join(set(values)))))
    return [
        word
        for word, typed in zip(reading.words, reading.surface, strict=True)
        if word in reading.constants or text.folded(typed) not in taken
    ]


def unexplained_words(first: ParseInContext) -> list[str]:
    """Returns the unknown words that the meaning neither has in a value nor copies as a symbol."""
    if not (parse := first.parse).unknown_words:
        return []
    leaves = tree.leaves(first.tree) if first.tree else ()
    texts = [leaf.token for leaf in leaves if leaf.role in (Role.ENTITY, Role.SYMBOL)]
    texts += [span.text for span in parse.spans]
    values = set(map(text.folded, text.pieces(" ".join(texts))))
    return [
        w for w in parse.unknown_words if not values.issuperset(map(text.folded, text.pieces(w)))
    ]
