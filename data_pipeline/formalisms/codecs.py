"""Reversible targets: the parser writes an easier form, and the meaning is restored exactly."""

import collections
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from data_pipeline.formalisms import Formalism, Sql
from data_pipeline.formalisms.codec import Chain, Codec, chain
from data_pipeline.formalisms.de_bruijn import DeBruijn, de_bruijn_tokens, learn_de_bruijn
from data_pipeline.formalisms.spelled_names import SpelledNames
from data_pipeline.formalisms.sql.compact.codec import CompactSql
from data_pipeline.formalisms.sql.joined_aliases import JoinedAliases

__all__ = [
    "Codec",
    "JoinedAliases",
    "SpelledNames",
    "chain",
    "de_bruijn_tokens",
    "from_json",
    "learn",
    "learn_compact",
    "learn_de_bruijn",
]

_CODECS = {cls.name: cls for cls in (Codec, CompactSql, DeBruijn, JoinedAliases, SpelledNames)}
_SAMPLE_SIZE = 100

logger = logging.getLogger(__name__)


def learn(meanings: Iterable[tuple[str, ...]], formalism: Formalism, settings: ConfigDict) -> Codec:
    """Returns the codec that the `data` section of a config asks for."""
    train = list(meanings) if settings.compact or settings.de_bruijn else []
    parts = []
    if settings.compact:
        parts.append(learn_compact(train, formalism))
        _log_compaction(parts[-1], train)
    if settings.join_aliases:
        parts.append(JoinedAliases())
    if settings.de_bruijn:
        parts.append(learn_de_bruijn(train, formalism))
    if settings.spell_names:
        parts.append(SpelledNames())
    return chain(parts)


def learn_compact(meanings: Sequence[Sequence[str]], formalism: Formalism) -> Codec:
    """Learns a codec from training meanings. It is the identity unless most of them get shorter."""
    if not isinstance(formalism, Sql):
        return Codec()
    distinct = sorted(set(map(tuple, meanings)))
    codec = CompactSql.of(distinct)
    sample = distinct[:: len(distinct) // _SAMPLE_SIZE + 1]
    shorter = sum(len(codec.encode(tokens)) < len(tokens) for tokens in sample)
    return codec if 2 * shorter > len(sample) else Codec()


def from_json(fields: Mapping[str, Any]) -> Codec:
    """Undoes `Codec.to_json`."""
    if fields["name"] == Chain.name:
        return Chain(tuple(map(from_json, fields["codecs"])))
    rest = dict(fields)
    return _CODECS[rest.pop("name")].from_fields(rest)


def _log_compaction(codec: Codec, meanings: list[tuple[str, ...]]) -> None:
    counts = collections.Counter(meanings)
    before = after = restored = 0
    for tokens, count in counts.items():
        encoded = codec.encode(tokens)
        before, after = before + count * len(tokens), after + count * len(encoded)
        restored += count * (tuple(codec.decode(encoded)) == tokens)
    if after < before:
        logger.info(
            "Compact targets: %.0f tokens on average, not %.0f. %.1f%% are restored exactly.",
            *(total / len(meanings) for total in (after, before, 100 * restored)),
        )
