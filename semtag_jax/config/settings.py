"""Every key and its default, as frozen values. docs/configuration.md describes them."""

import dataclasses
import difflib
import typing
from collections.abc import Iterator, Mapping
from typing import Any, Self

from data_pipeline import AugmentSettings, DataSettings, InputError
from data_pipeline.settings import AUTO

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Schedule:
    """The keys that the training loop reads.

    Attributes:
        steps: Updates. Auto is about 60 √pairs, from 600 to 20,000. 0 skips `finetune`.
        eval_every: Updates between dev scores. Auto is a fifth of `steps`.
        batch_size: Pairs per update, over all devices.
        buckets: Batch shapes. More need less padding, but compile longer.
        learning_rate: AdamW's peak rate.
        warmup_steps: Updates of linear warm-up.
        schedule: `cosine`, `inverse_sqrt` or `constant`.
        clip_norm: The largest gradient norm.
        weight_decay: AdamW's weight decay.
        word_dropout: α: a word seen c times becomes unknown with probability α/(α+c).
    """

    steps: int = AUTO
    eval_every: int = AUTO
    batch_size: int = 32
    buckets: int = 4
    learning_rate: float = 4e-3
    warmup_steps: int = 100
    schedule: str = "cosine"
    clip_norm: float = 1.0
    weight_decay: float = 0.0
    word_dropout: float = 0.25


@dataclasses.dataclass(frozen=True, kw_only=True)
class TaggerSettings(Schedule):
    """The EM tagger.

    Attributes:
        size: The width of embeddings and states.
        layers: BiLSTM layers.
        dropout: Dropout on states and embeddings.
        soft_steps: Updates of soft EM before hard EM. Auto is half.
        threshold: β of Eq. 14.
    """

    size: int = 150
    layers: int = 1
    dropout: float = 0.2
    soft_steps: int = AUTO
    threshold: float = 0.26
    batch_size: int = 20
    buckets: int = 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParserSettings(Schedule):
    """The parser.

    Attributes:
        family: `seq2seq`, `spans`, `attach`, `clauses`, `grammar` or `coarse2fine`.
        encoder: `lstm` or `transformer`.
        decoder: `lstm` or `transformer`.
        pretrained: A pretrained encoder's Hub name or folder.
        size: The width of embeddings and states.
        encoder_layers: Encoder layers. A Transformer may have none.
        decoder_layers: Decoder layers. The LSTM has one.
        heads: The Transformer's attention heads.
        feedforward_size: The Transformer's feed-forward width.
        input_feeding: Feed each LSTM step the previous output.
        use_tags: Give the encoder the predicted tags.
        copying: Let the decoder copy words. `custom` decides from the data.
        shared_features: Let `spans` score by names, recognised values and a frozen encoder.
        attention_supervision: The weight of the attention loss.
        dropout: Dropout on states, in steps of 1/256.
        dropout_masks: One mask per `sequence`, or per `position` as in the paper.
        embedding_dropout: Dropout on embeddings and pretrained vectors.
        label_smoothing: Label smoothing of the targets.
    """

    family: str = AUTO
    encoder: str = "lstm"
    decoder: str = "lstm"
    pretrained: str = ""
    size: int = AUTO
    encoder_layers: int = 1
    decoder_layers: int = 1
    heads: int = 5
    feedforward_size: int = 200
    input_feeding: bool = True
    use_tags: bool = True
    copying: bool = False
    shared_features: bool = AUTO
    attention_supervision: float = 0.0
    dropout: float = 0.3
    dropout_masks: str = "sequence"
    embedding_dropout: float = 0.1
    label_smoothing: float = 0.0


@dataclasses.dataclass(frozen=True, kw_only=True)
class FinetuneSettings(Schedule):
    """A second stage from the parser's best parameters, without synthetic pairs.

    Attributes:
        pretrained_layers: Top layers to tune, or -1 for all. Auto is 1 on CPUs, otherwise all.
        pretrained_learning_rate: The peak rate of those layers.
    """

    steps: int = 0
    eval_every: int = 100
    buckets: int = 2
    learning_rate: float = 5e-4
    warmup_steps: int = 20
    pretrained_layers: int = AUTO
    pretrained_learning_rate: float = 5e-5


@dataclasses.dataclass(frozen=True, kw_only=True)
class DecodeSettings:
    """The search, and what is done with its candidates.

    Attributes:
        beam_size: The beam's width. 1 is greedy search.
        length_penalty: The power of the length that divides a log-probability.
        max_length: The most tokens in a prediction.
        batch_size: Questions searched together.
        prune: When only the best parse is wanted, skip the rivals that cannot beat it.
        constrained: Allow only well-formed meanings.
        rerank: Drop invalid candidates, and rerank the rest.
        count_model: Add the count model to reranking.
        read_cells: Link words to table cells, and prefer queries that return rows.
        min_confidence: Decline parses below this. Auto is 0.5, and 0 never declines.
    """

    beam_size: int = 5
    length_penalty: float = 1.0
    max_length: int = 2048
    batch_size: int = 32
    prune: bool = True
    constrained: bool = False
    rerank: bool = False
    count_model: bool = False
    read_cells: bool = False
    min_confidence: float = AUTO


@dataclasses.dataclass(frozen=True, kw_only=True)
class DeviceSettings:
    """How the devices are used.

    Attributes:
        precision: `float32`, or `bfloat16` for matrix products in training. CPUs ignore it.
        updates_per_dispatch: For the `resident` loader. Auto is 1 on CPUs, otherwise 50.
        require_accelerator: Refuse to run on a CPU.
        profile: Trace a few updates, as `--profile` does.
    """

    precision: str = "float32"
    updates_per_dispatch: int = AUTO
    require_accelerator: bool = False
    profile: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckpointSettings:
    """The checkpoints from which a run resumes.

    Attributes:
        every: Updates between checkpoints.
        keep: Checkpoints to keep. Surviving a damaged one needs 2.
    """

    every: int = 1000
    keep: int = 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """All the keys of a run.

    Attributes:
        name: The run's label.
        presets: The presets that were applied.
        seed: Fixes initialisation, batches and dropout.
    """

    name: str = ""
    presets: tuple[str, ...] = ()
    seed: int = 0
    data: DataSettings = DataSettings()
    tagger: TaggerSettings = TaggerSettings()
    augment: AugmentSettings = AugmentSettings()
    parser: ParserSettings = ParserSettings()
    finetune: FinetuneSettings = FinetuneSettings()
    decode: DecodeSettings = DecodeSettings()
    device: DeviceSettings = DeviceSettings()
    checkpoint: CheckpointSettings = CheckpointSettings()

    @property
    def has_tagger(self) -> bool:
        parser = self.parser
        return any((parser.use_tags, parser.attention_supervision, self.augment.substitution_pairs))

    @property
    def stages(self) -> list[str]:
        """The sections that are trained, in order."""
        stages = ["tagger", "parser"] if self.has_tagger else ["parser"]
        return [*stages, "finetune"] if self.finetune.steps else stages

    def flat(self) -> dict[str, Any]:
        """Returns the values by dotted key."""
        return flatten(dataclasses.asdict(self))

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """Returns a copy with some dotted keys set."""
        by_section: dict[str, dict[str, Any]] = {}
        for key, value in values.items():
            section, _, name = key.rpartition(".")
            fields = by_section.setdefault(section, {})
            fields[name] = _tuples(value) if type_of(key) is tuple else value
        changes = by_section.pop("", {})
        for section, fields in by_section.items():
            changes[section] = dataclasses.replace(getattr(self, section), **fields)
        return dataclasses.replace(self, **changes)


def flatten(sections: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values of nested mappings by dotted key, in alphabetical order."""
    flat: dict[str, Any] = {}
    for key, value in sorted(sections.items()):
        is_section = isinstance(value, Mapping)
        flat |= {f"{key}.{k}": v for k, v in flatten(value).items()} if is_section else {key: value}
    return flat


def _types(section: type, prefix: str = "") -> Iterator[tuple[str, type]]:
    for name, kind in typing.get_type_hints(section).items():
        if dataclasses.is_dataclass(kind):
            yield from _types(typing.cast(type, kind), f"{name}.")
        else:
            yield prefix + name, typing.get_origin(kind) or kind


TYPES = dict(_types(Settings))


def type_of(key: str) -> type:
    """Raises `InputError` for a key that there is not."""
    if key not in TYPES:
        close = difflib.get_close_matches(key, TYPES, n=1, cutoff=0.5)
        hint = f"Did you mean {close[0]}?" if close else "See docs/configuration.md."
        raise InputError(f"the config has no key {key}. {hint}")
    return TYPES[key]


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value
