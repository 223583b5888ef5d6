"""How a family declares the config keys that it reads. It refuses those that only others read."""

import dataclasses
from typing import Any, Self

from semtag_jax.config import Settings


def key(name: str) -> Any:
    """Returns a dataclass field that takes its value from a config key, such as "parser.size"."""
    return dataclasses.field(metadata={"key": name})


@dataclasses.dataclass(frozen=True)
class FamilySettings:
    """The base of each family's settings. Every field is made by `key`."""

    size: int = key("parser.size")
    dropout: float = key("parser.dropout")
    # Whether a tagger is trained. In `spans` and `attach`, only the reranker reads its tags.
    use_tags: bool = key("parser.use_tags")

    @classmethod
    def of(cls, settings: Settings) -> Self:
        values = settings.flat()
        return cls(
            **{field.name: values[field.metadata["key"]] for field in dataclasses.fields(cls)}
        )

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        """Returns the family's values for the keys that are automatic, given so many pairs."""
        return {}

    @classmethod
    def declared_keys(cls) -> set[str]:
        return {field.metadata["key"] for field in dataclasses.fields(cls)}

    def keys(self) -> set[str]:
        """Returns the keys that have an effect with these values."""
        return self.declared_keys()


@dataclasses.dataclass(frozen=True)
class TextSettings(FamilySettings):
    """What the shared tagger, ranker and executor read for a family whose questions stand alone."""

    symbol_pattern: str = key("data.symbol_pattern")
    symbol_groups: tuple[tuple[str, ...], ...] = key("data.symbol_groups")
    joint_symbols: tuple[tuple[str, ...], ...] = key("data.joint_symbols")
    database: str = key("data.database")
    facts: str = key("data.facts")
    tagger_layers: int = key("tagger.layers")
    count_model: bool = key("decode.count_model")


@dataclasses.dataclass(frozen=True)
class LinkingSettings(TextSettings):
    """Adds what the usual `Preprocessor` reads, to link names and to rewrite meanings."""

    lexicon: str = key("data.lexicon")
    join_aliases: bool = key("data.join_aliases")
    de_bruijn: bool = key("data.de_bruijn")
    spell_names: bool = key("data.spell_names")
