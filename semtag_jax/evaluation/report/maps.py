"""Heat maps of a few pairs: the tagger's alignments, and the parser's attention."""

import dataclasses
import functools
from collections.abc import Sequence

import flax.linen as nn
import jax
import numpy as np
from flax.traverse_util import flatten_dict
from jaxtyping import Array, PyTree

from data_pipeline.batches.buckets import Arrays, stack
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.vocabulary import PAD
from semtag_jax import em, networks
from semtag_jax.decoding import inference
from semtag_jax.parsing.parser import Parser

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
    log_probs = networks.tag_log_probs(parser.tagger, parser.vocabularies, instances)
    batch = stack([row | {"log_probs": p} for row, p in zip(rows, log_probs, strict=True)])
    weights = np.asarray(_posterior(batch))
    return [_heat_map(i.words, i.symbols, w) for i, w in zip(instances, weights, strict=True)]


def attention(parser: Parser, instances: Sequence[Instance]) -> list[HeatMap]:
    """Returns where the decoder looks for each gold token, given the gold tokens before it."""
    if not instances:
        return []
    weights, _ = _forced(parser, instances)
    return [_heat_map(i.words, i.tokens, w.T) for i, w in zip(instances, weights, strict=True)]


def heads(parser: Parser, instances: Sequence[Instance]) -> dict[str, list[HeatMap]]:
    """Returns each head of a Transformer's first layers, for the first instance.

    As in `attention`, a column shows where one word or token looks.
    """
    settings = parser.config.parser
    if not instances or "transformer" not in (settings.encoder, settings.decoder):
        return {}
    words, tokens = instances[0].words, instances[0].tokens[:_MAX_COLUMNS]
    previous = ["▸", *tokens[:-1]]
    kinds = {
        "Encoder": ("encoder/stack_0/self_attention", words, words),
        "Decoder, on its own tokens": ("decoder/stack_0/self_attention", previous, tokens),
        "Decoder, on the words": ("decoder/stack_0/source_attention", words, tokens),
    }
    sown = flatten_dict(_forced(parser, instances)[1], sep="/")
    return {
        title: [_heat_map(rows, columns, head.T) for head in sown[name][0][0]]
        for title, (path, rows, columns) in kinds.items()
        if (name := f"intermediates/{path}/weights") in sown
    }


def _forced(parser: Parser, instances: Sequence[Instance]) -> tuple[np.ndarray, PyTree]:
    """Decodes the gold tokens. Returns the attention, and what the layers have sown."""
    targets = (parser.vocabularies.parser_row(i)["target"][:_MAX_COLUMNS] for i in instances)
    pairs = zip(parser.inputs(instances), targets, strict=True)
    batch = stack([row | {"target": target} for row, target in pairs])
    return jax.device_get(_attention(*parser.seq2seq, batch))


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
def _attention(model: nn.Module, params: PyTree, batch: Arrays) -> tuple[Array, PyTree]:
    (_, weights), sown = model.apply(params, batch, mutable="intermediates")
    return weights, sown


def _heat_map(words: Sequence[str], columns: Sequence[str], padded: np.ndarray) -> HeatMap:
    shown = columns[:_MAX_COLUMNS]
    weights = padded[: len(words), : len(shown)].tolist()
    return HeatMap(words, shown, weights, cut=len(columns) - len(shown))
