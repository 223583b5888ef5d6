"""Heat maps of a few pairs: the tagger's alignments, and the parser's attention."""

import dataclasses
from collections.abc import Sequence

import jax
import numpy as np
from flax.traverse_util import flatten_dict

from data_pipeline.batches import Instance, stack
from semtag_jax.families import tagging
from semtag_jax.prediction import Parser

_COUNT = 6
_MAX_WORDS = 48
_MAX_COLUMNS = 64

_posterior = jax.jit(jax.vmap(tagging.posterior))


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
    instances, run = [instance for instance in instances if instance.symbols], parser.predictors[0]
    tagger = tagging.Tagging(run.tagger(), run.vocabularies, run.weights.tagger)
    if not (log_probs := tagger.log_probs(instances)):
        return []
    rows = map(parser.vocabularies.tagger_row, instances)
    batch = stack([row | {"log_probs": p} for row, p in zip(rows, log_probs, strict=True)])
    weights = np.asarray(_posterior(batch["log_probs"], batch))  # type: ignore[arg-type]
    return [_heat_map(i.words, i.symbols, w) for i, w in zip(instances, weights, strict=True)]


def attention(
    parser: Parser, instances: Sequence[Instance]
) -> tuple[list[HeatMap], dict[str, list[HeatMap]]]:
    """Returns where the decoder looks for each gold token, given the gold tokens before it.

    Beside that is each head of a Transformer's first layers, for the first instance.
    """
    cut = [dataclasses.replace(i, tokens=i.tokens[:_MAX_COLUMNS]) for i in instances]
    if not (forced := cut and parser.predictors[0].attention(cut)):
        return [], {}
    weights, sown = forced[0], flatten_dict(forced[1], sep="/")
    words, tokens = cut[0].words, cut[0].tokens
    kinds = {
        "Encoder": ("encoder/stack_0/self_attention", words, words),
        "Decoder, on its own tokens": (
            "decoder/stack_0/self_attention",
            ["▸", *tokens[:-1]],
            tokens,
        ),
        "Decoder, on the words": ("decoder/stack_0/source_attention", words, tokens),
    }
    heads = {
        title: [_heat_map(rows, columns, head.T) for head in sown[name][0][0]]
        for title, (path, rows, columns) in kinds.items()
        if (name := f"intermediates/{path}/weights") in sown
    }
    return [
        _heat_map(i.words, i.tokens, w.T) for i, w in zip(instances, weights, strict=True)
    ], heads


def _heat_map(words: Sequence[str], columns: Sequence[str], padded: np.ndarray) -> HeatMap:
    shown = columns[:_MAX_COLUMNS]
    weights = padded[: len(words), : len(shown)].tolist()
    return HeatMap(words, shown, weights, cut=len(columns) - len(shown))
