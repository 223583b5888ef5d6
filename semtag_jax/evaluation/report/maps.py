"""Heat maps of a few pairs: the tagger's alignments, and the parser's attention."""

import dataclasses
import functools
from collections.abc import Sequence

import jax
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batching import Arrays, stack
from data_pipeline.encoding import Instance
from data_pipeline.vocabulary import PAD
from semtag_jax import em
from semtag_jax.decoding import inference
from semtag_jax.models.seq2seq import Seq2Seq
from semtag_jax.parser import Parser

# More than a small batch, and within the first width, so that tagging reuses the run's program.
_COUNT = inference.SMALL_BATCH + 2
_MAX_WORDS = inference.WIDTHS[0]
_MAX_COLUMNS = 64


@dataclasses.dataclass(frozen=True)
class HeatMap:
    """Weights from 0 to 1, [words, columns], and how many more columns were cut."""

    words: Sequence[str]
    columns: Sequence[str]
    weights: list[list[float]]
    cut: int


def choose(instances: Sequence[Instance]) -> list[Instance]:
    """Returns a few pairs with different meanings, from short to long, whether right or wrong."""
    distinct = {tuple(i.tokens): i for i in instances if len(i.words) <= _MAX_WORDS}
    ordered = sorted(distinct.values(), key=lambda instance: len(instance.words))
    places = {len(ordered) * (2 * k + 1) // (2 * _COUNT) for k in range(_COUNT)}
    return [ordered[place] for place in sorted(places) if ordered]


def alignments(parser: Parser, instances: Sequence[Instance]) -> list[HeatMap]:
    """Returns the posterior of Eq. 11 over the gold symbols, without the column of nulls."""
    instances = [instance for instance in instances if instance.symbols]
    if not (parser.tagger and instances):
        return []
    rows = [parser.vocabularies.tagger_row(instance) for instance in instances]
    log_probs = inference.tag(*parser.tagger, [{"words": row["words"]} for row in rows])
    batch = stack([row | {"log_probs": p} for row, p in zip(rows, log_probs, strict=True)])
    weights = np.asarray(_posterior(batch))
    return [_heat_map(i.words, i.symbols, w) for i, w in zip(instances, weights, strict=True)]


def attention(parser: Parser, instances: Sequence[Instance]) -> list[HeatMap]:
    """Returns where the decoder looks for each gold token, given the gold tokens before it."""
    if not instances:
        return []
    inputs = parser.inputs([i.words for i in instances], [i.tags for i in instances])
    targets = (parser.vocabularies.parser_row(i)["target"][:_MAX_COLUMNS] for i in instances)
    rows = [row | {"target": target} for row, target in zip(inputs, targets, strict=True)]
    batch = stack(rows, {"words": _MAX_WORDS, "tags": _MAX_WORDS, "target": _MAX_COLUMNS})
    weights = np.asarray(_attention(*parser.seq2seq, batch))
    return [_heat_map(i.words, i.tokens, w.T) for i, w in zip(instances, weights, strict=True)]


@jax.jit
@jax.vmap
def _posterior(example: Arrays) -> Array:
    return em.posterior(
        example["log_probs"],
        example["symbols"],
        null_id=PAD,
        word_mask=example["words"] != PAD,
        symbol_mask=example["symbols"] != PAD,
        links=example["links"],
    )


@functools.partial(jax.jit, static_argnums=0)
def _attention(model: Seq2Seq, params: PyTree, batch: Arrays) -> Array:
    return model.apply(params, batch)[1]  # type: ignore[return-value]


def _heat_map(words: Sequence[str], columns: Sequence[str], padded: np.ndarray) -> HeatMap:
    shown = columns[:_MAX_COLUMNS]
    weights = padded[: len(words), : len(shown)].tolist()
    return HeatMap(words, shown, weights, cut=len(columns) - len(shown))
