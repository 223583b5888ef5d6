"""The `data` and `augment` sections of a config. docs/configuration.md describes every key."""

import dataclasses
from typing import Any

# The default of a key that is chosen to suit the data or the machine, before any stage reads it.
AUTO: Any = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class DataSettings:
    corpus: str = ""
    path: str = ""
    train: str = ""
    dev: str = ""
    test: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    split: str = "question"
    split_seed: int = 0
    folds: int = 0
    fold: int = 0
    train_on: str = "train"
    refit: bool = AUTO
    formalism: str = ""
    dialect: str = ""
    symbol_pattern: str = ""
    symbol_groups: tuple[tuple[str, ...], ...] = ()
    joint_symbols: tuple[tuple[str, ...], ...] = ()
    preprocessed: bool = AUTO
    lowercase: bool = True
    stem: bool = True
    final_marks: bool = AUTO
    link_entities: bool = True
    link_spans: bool = True
    compact: bool = False
    join_aliases: bool = False
    de_bruijn: bool = False
    spell_names: bool = False
    word_vectors: str = ""
    word_vector_size: int = 200
    lexicon: str = ""
    corpus_lexicon: bool = False
    database: str = ""
    facts: str = ""
    demo_size: int = 2000
    loader: str = AUTO


@dataclasses.dataclass(frozen=True, kw_only=True)
class AugmentSettings:
    geca_pairs: int = 0
    geca_spans: int = 2
    geca_share: float = 0.3
    substitution_pairs: int = 0
    value_pairs: int = 0
    grafted_pairs: int = 0
    recombination: tuple[str, ...] = ()
    recombination_epochs: int = AUTO
    concat_size: int = 2
