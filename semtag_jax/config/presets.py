"""The named groups of settings that follow the colon in `--config=NAME:PRESETS`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from data_pipeline import InputError
from semtag_jax.config.automatic import FAMILY_KEYS
from semtag_jax.config.settings import SMALL_ENCODER, TYPES, Settings

if TYPE_CHECKING:
    from ml_collections import ConfigDict

Values = Mapping[str, Any]

# They apply in this order, one of each kind. The first of a kind is its default.
KINDS = {
    "network": (
        "lstm",
        "transformer",
        "roberta",
        "tsp",
        "bsp",
        "large",
        "minilm",
        "attach",
        "grammar",
        "scratch",
        "multilingual",
    ),
    "method": ("st", "base", "as", "geca", "best"),
    "schedule": ("short", "paper", "smoke"),
}

# These networks leave the choice of a family open.
_ANY_FAMILY = ("lstm", "minilm", "scratch", "multilingual")
# These name a family, and leave its settings to it.
_ONE_FAMILY = ("attach", "grammar")

# These presets first take all that another one sets, in any config.
_LIKE = {"scratch": "lstm", "multilingual": "minilm"}

_PAPER_LSTM = {
    "parser.size": 256,
    "parser.input_feeding": True,
    "parser.dropout": 0.5,
    "parser.embedding_dropout": 0.1,
}

_SHALLOW = {
    "parser.encoder": "transformer",
    "parser.decoder": "transformer",
    "parser.size": 128,
    "parser.feedforward_size": 256,
    "parser.heads": 4,
    "parser.encoder_layers": 2,
    "parser.decoder_layers": 2,
    "parser.dropout": 0.1,
    "parser.dropout_masks": "position",
    "parser.learning_rate": 2e-3,
    "parser.warmup_steps": 300,
}

_SHORT_FINETUNING = {"finetune.steps": 10, "finetune.buckets": 1}

# A name with a comma holds what applies when all of its presets do.
_PRESETS: dict[str, Values] = {
    "transformer": {
        "parser.encoder": "transformer",
        "parser.decoder": "transformer",
        "parser.size": 200,
        "parser.encoder_layers": 2,
        "parser.dropout": 0.2,
        "parser.learning_rate": 2e-3,
        "parser.warmup_steps": 300,
    },
    "roberta": {"parser.pretrained": "FacebookAI/roberta-base", "finetune.steps": 200},
    "minilm": {
        "parser.pretrained": SMALL_ENCODER,
        "data.stem": False,
        "finetune.steps": 200,
    },
    "scratch": {"parser.pretrained": ""},
    "multilingual": {
        "parser.pretrained": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    },
    "attach": {"parser.family": "attach"},
    "grammar": {"parser.family": "grammar"},
    "tsp": _SHALLOW,
    "bsp": {
        **_SHALLOW,
        "parser.pretrained": "google-bert/bert-base-uncased",
        "parser.encoder_layers": 0,
        "finetune.steps": 200,
        "finetune.pretrained_layers": 1,
    },
    "large": {
        **_SHALLOW,
        "parser.size": 512,
        "parser.feedforward_size": 2048,
        "parser.heads": 8,
        "parser.encoder_layers": 6,
        "parser.decoder_layers": 6,
        "parser.learning_rate": 3e-4,
    },
    "base": {"parser.use_tags": False},
    "as": {"parser.use_tags": False, "parser.attention_supervision": 0.1},
    "geca": {"parser.use_tags": False, "augment.geca_pairs": 1000},
    "best": {
        "data.compact": True,
        "augment.substitution_pairs": 3000,
        "decode.beam_size": 20,
        "decode.constrained": True,
        "decode.rerank": True,
        "decode.count_model": True,
    },
    "paper": {
        "tagger.size": 200,
        "tagger.steps": 20_000,
        "tagger.eval_every": 2000,
        "tagger.learning_rate": 1e-3,
        "tagger.warmup_steps": 0,
        "tagger.schedule": "constant",
        "tagger.weight_decay": 0.0,
        "parser.batch_size": 60,
        "parser.buckets": 8,
        "parser.steps": 20_000,
        "parser.eval_every": 1000,
        "parser.learning_rate": 1e-3,
        "parser.warmup_steps": 4000,
        "parser.schedule": "inverse_sqrt",
        "parser.weight_decay": 0.0,
        "parser.label_smoothing": 0.0,
        "parser.dropout_masks": "position",
    },
    "lstm,paper": _PAPER_LSTM,
    "roberta,paper": {**_PAPER_LSTM, "finetune.steps": 2000, "finetune.batch_size": 60},
    "transformer,paper": {
        "parser.size": 200,
        "parser.feedforward_size": 200,
        "parser.dropout": 0.2,
    },
    "smoke": {
        "data.demo_size": 120,
        "tagger.size": 16,
        "tagger.steps": 20,
        "tagger.eval_every": 10,
        "tagger.buckets": 1,
        "tagger.warmup_steps": 0,
        "parser.size": 20,
        "parser.feedforward_size": 20,
        "parser.steps": 20,
        "parser.eval_every": 10,
        "parser.buckets": 1,
        "parser.warmup_steps": 0,
        "decode.beam_size": 2,
        "decode.max_length": 60,
    },
    "best,smoke": {"augment.substitution_pairs": 50},
    "roberta,smoke": _SHORT_FINETUNING,
    "minilm,smoke": _SHORT_FINETUNING,
    "bsp,smoke": _SHORT_FINETUNING,
    "large,smoke": {"parser.size": 24},
}


def build(
    presets: str = "",
    settings: Values | None = None,
    *,
    per_preset: Mapping[str, Values] | None = None,
    defaults: Collection[str] = (),
    unsupported: Collection[str] = (),
    choose_family: bool = False,
) -> "ConfigDict":
    """Returns the base config with `settings` applied, and then the presets.

    Args:
        presets: The user's choice, such as "transformer,base".
        settings: Values by dotted key.
        per_preset: More values, applied just after the preset that names them. A name such as
            "lstm,as" needs both presets, and applies after the later one.
        defaults: Presets to take in place of the first of their kind.
        unsupported: Presets to refuse.
        choose_family: Whether `best` takes the family that suits the data, with the settings that
            the family prefers, where the network allows that.
    """
    config = _defaults()
    config.presets = _choose(presets, defaults, unsupported)
    network, method, schedule = config.presets
    chooses_family = choose_family and method == "best" and network in _ANY_FAMILY
    automatic = dict.fromkeys(FAMILY_KEYS if chooses_family or network in _ONE_FAMILY else ())
    config.update_from_flattened_dict({**(settings or {}), **automatic})
    for names, values in _in_order(config.presets, per_preset or {}):
        # A schedule serves every family. All else was tuned for seq2seq, so it yields to a family.
        is_schedule = schedule in names and method not in names
        config.update_from_flattened_dict(
            {key: value for key, value in values.items() if is_schedule or key not in automatic}
        )
    return config


def values_of(presets: Sequence[str]) -> dict[str, Any]:
    """Returns what some presets set in every config."""
    return {key: value for _, values in _in_order(presets, {}) for key, value in values.items()}


def _in_order(
    presets: Sequence[str], per_preset: Mapping[str, Values]
) -> Iterator[tuple[set[str], Values]]:
    """Yields each group of values that applies, after the names of the presets that it needs."""
    presets = [*(_LIKE[preset] for preset in presets if preset in _LIKE), *presets]
    for count, preset in enumerate(presets, start=1):
        for name, values in [*_PRESETS.items(), *per_preset.items()]:
            names = set(name.split(","))
            if preset in names and names <= set(presets[:count]):
                yield names, values


def _defaults() -> "ConfigDict":
    """Each key keeps its type, even while its value is None."""
    from ml_collections import ConfigDict, FieldReference  # Prediction does without it.

    config = ConfigDict()
    for key, value in Settings().flat().items():
        section, _, name = key.rpartition(".")
        if section and section not in config:
            config[section] = ConfigDict()
        (config[section] if section else config)[name] = FieldReference(value, TYPES[key])
    return config.lock()


def _choose(text: str, defaults: Collection[str], unsupported: Collection[str]) -> tuple[str, ...]:
    asked = {name.strip() for name in text.split(",")} - {""}
    offered = [name for names in KINDS.values() for name in names if name not in unsupported]
    if unknown := sorted(asked.difference(offered)):
        raise InputError(f"this config has no preset {unknown[0]!r}. It has {', '.join(offered)}.")
    chosen = []
    for kind, names in KINDS.items():
        given = [name for name in names if name in asked]
        if len(given) > 1:
            raise InputError(f"the presets {' and '.join(given)} both set the {kind}. Choose one.")
        chosen.append([*given, *(name for name in names if name in defaults), *names][0])
    return tuple(chosen)
