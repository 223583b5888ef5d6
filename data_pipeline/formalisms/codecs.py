"""Reversible targets: the parser writes an easier form, and the meaning is restored exactly."""

from collections.abc import Iterable, Mapping
from typing import Any

from data_pipeline import DataSettings, saving
from data_pipeline.formalisms.codec import Chain, Codec, chain
from data_pipeline.formalisms.de_bruijn import DeBruijn, learn_de_bruijn
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.spelled_names import SpelledNames
from data_pipeline.formalisms.sql.compact.codec import CompactSql, learn_compact
from data_pipeline.formalisms.sql.joined_aliases import JoinedAliases

_CODECS = {cls.name: cls for cls in (Codec, CompactSql, DeBruijn, JoinedAliases, SpelledNames)}


def learn(
    meanings: Iterable[tuple[str, ...]], formalism: Formalism, settings: DataSettings
) -> Codec:
    """Returns the codec that the settings ask for."""
    train = list(meanings) if settings.compact or settings.de_bruijn else []
    parts = (
        settings.compact and learn_compact(train, formalism),
        settings.join_aliases and JoinedAliases(),
        settings.de_bruijn and learn_de_bruijn(train, formalism),
        settings.spell_names and SpelledNames(formalism.marker_pattern),
    )
    return chain(part for part in parts if part)


def from_json(fields: Mapping[str, Any]) -> Codec:
    """Undoes `Codec.to_json`."""
    if fields["name"] == Chain.name:
        return Chain(tuple(map(from_json, fields["codecs"])))
    return saving.from_json(fields, _CODECS[fields["name"]])
