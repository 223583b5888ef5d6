"""SQL without what the training queries make predictable.

    SELECT TRIPalias0.PRICE FROM TOWN AS TOWNalias0 , TRIP AS TRIPalias0
    WHERE TOWNalias0.NAME = "name0" AND TRIPalias0.ORIGIN = TOWNalias0.ID ;

becomes

    SELECT PRICE FROM TRIP WHERE ORIGIN NAME = "name0" ;

It relies on the canonical form of Finegan-Dollak et al. 2018: numbered aliases, joins in WHERE,
and sorted lists. Any other query is written in full.
"""

import dataclasses
import functools
import logging
import statistics
from collections.abc import Iterable, Sequence
from typing import ClassVar, Self

from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.sql import Sql
from data_pipeline.formalisms.sql.compact import shorthand, syntax
from data_pipeline.formalisms.sql.compact.expansion import expand
from data_pipeline.formalisms.sql.compact.joins import JoinGraph
from data_pipeline.formalisms.sql.compact.shortening import shorten
from data_pipeline.sampling import evenly_spaced

VERBATIM = "<verbatim>"
_SAMPLE_SIZE = 100

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class CompactSql(Codec):
    """Loses nothing: a query whose short form would not decode to it follows `VERBATIM`."""

    name: ClassVar[str] = "compact_sql"
    graph: JoinGraph

    @classmethod
    def of(cls, meanings: Iterable[Sequence[str]]) -> Self:
        return cls(JoinGraph.of(map(syntax.read, meanings)))

    def encode(self, tokens: Sequence[str]) -> list[str]:
        return list(_encode(self, tuple(tokens)))

    def decode(self, tokens: Sequence[str]) -> list[str]:
        if VERBATIM in tokens:
            return [token for token in tokens if token != VERBATIM]
        return syntax.write(expand(shorthand.read(tokens), self.graph))


def learn_compact(meanings: Sequence[Sequence[str]], formalism: Formalism) -> Codec:
    """Learns a codec from training meanings. It is the identity unless most of them get shorter."""
    if not isinstance(formalism, Sql):
        return Codec()
    distinct = sorted(set(map(tuple, meanings)))
    codec = CompactSql.of(distinct)
    sample = evenly_spaced(distinct, _SAMPLE_SIZE)
    if 2 * sum(len(codec.encode(tokens)) < len(tokens) for tokens in sample) <= len(sample):
        return Codec()
    compact = list(map(codec.encode, meanings))
    logger.info(
        "Compact targets: %.0f tokens on average, not %.0f. %.1f%% are kept verbatim.",
        *(statistics.mean(map(len, targets)) for targets in (compact, meanings)),
        100 * statistics.mean(VERBATIM in tokens for tokens in compact),
    )
    return codec


@functools.lru_cache(maxsize=16384)
def _encode(codec: CompactSql, tokens: tuple[str, ...]) -> tuple[str, ...]:
    compact = shorthand.write(shorten(syntax.read(tokens), codec.graph))
    return tuple(compact) if tuple(codec.decode(compact)) == tokens else (VERBATIM, *tokens)
