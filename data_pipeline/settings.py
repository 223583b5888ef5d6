"""The `data` and `augment` sections of a config. docs/configuration.md describes every key."""

import dataclasses
from typing import Any

# The default of a key that is chosen to suit the data or the machine, before any stage reads it.
AUTO: Any = None
# The value of `data.tools` or `data.now` with which the rows' own fields are not read either.
NONE = "none"
# What `augment.recombination` may list.
RECOMBINATIONS = ("entity", "nesting", "concat")


@dataclasses.dataclass(frozen=True, kw_only=True)
class DataSettings:
    """Where the pairs come from, and how they are prepared.

    Attributes:
        corpus: A built-in corpus, or empty for your files.
        path: A file to split, or a folder of splits. After commas, more files to train on.
        train: The training file.
        dev: The dev file.
        test: The test files. Later ones are scored as `test_<name>`.
        columns: The utterance, meaning and optional category columns, by name or number from 1.
        tools: A JSON file of tools. If empty, chat rows' `tools` serve, and with `none` nothing.
        now: When rows without a `now` were said, in ISO 8601. Inferred if empty. `none` reads none.
        skip_bad_rows: Skip and count malformed rows.
        split: `question`, `query` or `length`.
        split_seed: Chooses the split. 0 is the benchmark.
        folds: Cross-validation folds over train and dev, or 0.
        fold: The fold that is scored, as `test_fold`, in place of test.
        train_on: `train`, `train+dev` or `all`. Splits that are trained on are not scored.
        refit: Train again on every pair. Auto is true without a dev file, `folds` or `train_on`.
        formalism: The meanings' notation. Detected if empty.
        dialect: A sqlglot dialect. Detection tries `sqlite`, `postgres`, `mysql` and `tsql`.
        symbol_pattern: A regular expression for the tokens that are symbols.
        symbol_groups: Symbols that share one tag, such as `"[('DAY', 'MONTH')]"`.
        joint_symbols: Likewise, but only in meanings with the whole group.
        preprocessed: The pairs already have tokens and markers.
        lowercase: Lower-case the words.
        stem: Stem the words. Turn it off outside English.
        final_marks: Let `spans` read a final `?`, `.` or `!`. Auto is false.
        link_entities: Replace names and numbers with markers.
        link_spans: Let any run of words be a linked value, not only known or name-like phrases.
            It is off with `data.facts`.
        compact: Write SQL without aliases and joins.
        join_aliases: Write `CITYalias0.` and `CITY AS CITYalias0` as single tokens.
        de_bruijn: Write variables as De Bruijn indices.
        spell_names: Write quoted names word by word, so they can be copied.
        word_vectors: For tables: a pretrained encoder or GloVe file. Random if empty.
        word_vector_size: Principal components kept of those vectors.
        lexicon: A file of phrases and their constants.
        corpus_lexicon: Add a built-in corpus's names to the lexicon.
        database: A SQLite file, for names and execution.
        facts: GeoQuery's Prolog facts, for names, execution and FunQL's types.
        demo_size: Pairs in the `demo` corpus.
        loader: `tfdata` or `resident`, with the same batches. Auto is the former, if installed,
            for over 20,000 pairs. If set, `tfdata` also reads a built-in corpus through TFDS.
    """

    corpus: str = ""
    path: str = ""
    train: str = ""
    dev: str = ""
    test: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    tools: str = ""
    now: str = ""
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
    """The synthetic training pairs.

    Attributes:
        geca_pairs: The most pairs that GECA adds.
        geca_spans: The most spans in a GECA fragment, over both sides.
        geca_share: The GECA pairs' share of training draws.
        substitution_pairs: The most pairs that substitution adds.
        value_pairs: Pairs with swapped values that `spans` adds.
        grafted_pairs: Grafted pairs that `attach` adds.
        recombination: Any of `entity`, `nesting` and `concat`.
        recombination_epochs: Epochs that get fresh samples. Auto is all.
        concat_size: Samples that `concat` joins.
    """

    geca_pairs: int = 0
    geca_spans: int = 2
    geca_share: float = 0.3
    substitution_pairs: int = 0
    value_pairs: int = 0
    grafted_pairs: int = 0
    recombination: tuple[str, ...] = ()
    recombination_epochs: int = AUTO
    concat_size: int = 2
