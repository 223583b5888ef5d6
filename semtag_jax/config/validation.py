"""Refuses a config that cannot work, before any work is done."""

import importlib.util
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from data_pipeline import InputError, corpora
from data_pipeline.formalisms import FORMALISMS
from data_pipeline.settings import RECOMBINATIONS
from semtag_jax.config.settings import Settings

# These go by a key's last part, so the tagger and the parser share them.
_CHOICES = {
    "split": ("query", "question", "length"),
    "train_on": ("train", "train+dev", "all"),
    "loader": ("tfdata", "resident"),
    "schedule": ("cosine", "inverse_sqrt", "constant"),
    "encoder": ("lstm", "transformer"),
    "decoder": ("lstm", "transformer"),
    "dropout_masks": ("sequence", "position"),
    "precision": ("float32", "bfloat16"),
}
_SHARES = {
    "dropout",
    "embedding_dropout",
    "label_smoothing",
    "threshold",
    "geca_share",
    "min_confidence",
}
_MAY_BE_ZERO = {
    *("seed", "split_seed", "soft_steps", "warmup_steps", "weight_decay", "word_dropout"),
    *("attention_supervision", "geca_pairs", "length_penalty", "substitution_pairs"),
    *("finetune.steps", "encoder_layers", "fold", "value_pairs", "grafted_pairs"),
}
_FILE_KEYS = ("path", "train", "dev", "test", "columns", "formalism", "dialect")


def validate(settings: Settings) -> None:
    """Raises `InputError`, naming the first key that is wrong."""
    validate_values(settings.flat())
    corpora.find(settings.data.corpus)
    FORMALISMS[settings.data.formalism or "tokens"]
    for conflict in _conflicts(settings):
        raise InputError(conflict)


def validate_values(values: Mapping[str, Any]) -> None:
    """Checks each key on its own."""
    for key, value in values.items():
        holds, expected = _rule(key, value)
        if value is not None and not holds(value):
            raise InputError(f"{key} must be {expected}, not {value!r}")


def _rule(key: str, value: Any) -> tuple[Callable[[Any], bool], str]:
    name = key.rpartition(".")[2]
    if name in _CHOICES:
        return _CHOICES[name].__contains__, f"one of {', '.join(_CHOICES[name])}"
    if name in ("symbol_groups", "joint_symbols"):
        return lambda groups: all(map(_is_group, groups)), "groups such as (('A', 'B'),)"
    if name == "test":
        return lambda paths: all(isinstance(path, str) for path in paths), "file names"
    if name == "recombination":
        methods = RECOMBINATIONS
        return lambda names: all(n in methods for n in names), f"some of {', '.join(methods)}"
    if name == "folds":
        return lambda count: count == 0 or count > 1, "0 for none, or at least 2"
    if name == "concat_size":
        return lambda count: 2 <= count <= 8, "from 2 to 8"
    if name in _SHARES:
        return lambda share: 0 <= share < 1, "at least 0 and below 1"
    if name == "pretrained_layers":
        return lambda count: count >= -1, "a number of layers, or -1 for all"
    if {key, name} & _MAY_BE_ZERO:
        return lambda number: 0 <= number < 2**31, "from 0 to 2147483647"
    if type(value) in (int, float):
        return lambda number: 0 < number < math.inf, "above 0"
    return lambda _: True, ""


def _is_group(group: Any) -> bool:
    return isinstance(group, tuple | list) and {type(symbol) for symbol in group} == {str}


def _conflicts(settings: Settings) -> Iterator[str]:
    data, parser = settings.data, settings.parser
    for key in _FILE_KEYS if data.corpus else ():
        if getattr(data, key):
            yield f"data.{key} is for your own files, so use --config=custom, not {data.corpus}"
    if not (data.corpus or data.path or data.train):
        yield "name your pairs with --config.data.path=FILE_OR_FOLDER"
    if data.fold >= max(data.folds, 1):
        yield f"data.fold counts from 0, and must be below data.folds ({data.folds})"
    if data.dialect and data.formalism not in ("", "sql"):
        yield f"data.dialect is for SQL, and data.formalism is {data.formalism}"
    if data.loader == "tfdata" and not importlib.util.find_spec("tensorflow"):
        yield "data.loader=tfdata needs TensorFlow. Install the `tfdata` extra, or use `resident`."
    if data.loader == "tfdata" and (settings.device.updates_per_dispatch or 1) > 1:
        yield "device.updates_per_dispatch above 1 needs data.loader=resident"
    for model, size in (("tagger", settings.tagger.size), ("parser", parser.size)):
        if (size or 0) % 2:
            yield f"{model}.size must be even, not {size}"
    if "transformer" in (parser.encoder, parser.decoder) and (parser.size or 0) % parser.heads:
        yield f"parser.size ({parser.size}) must be a multiple of parser.heads ({parser.heads})"
    if parser.encoder == "lstm" and parser.encoder_layers == 0:
        yield "parser.encoder_layers must be above 0 for the LSTM encoder"
    if parser.decoder == "lstm" and parser.decoder_layers != 1:
        yield "parser.decoder_layers must be 1 for the LSTM decoder"
