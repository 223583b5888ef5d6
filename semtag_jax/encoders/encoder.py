"""Loads BERT or RoBERTa from Hugging Face's files."""

import contextlib
import dataclasses
import json
import logging
import pathlib
import re
import typing
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from etils import epath

from data_pipeline import InputError
from data_pipeline.batches import Arrays
from data_pipeline.files import paths
from semtag_jax import heartbeat
from semtag_jax.config import Settings
from semtag_jax.encoders import subwords
from semtag_jax.runs.folder import MODEL_FILES

# Each part of a `layers.Layer`, and Hugging Face's name for it.
_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
MOST_SUBWORDS = 512
# The encoders that are in use, by the `_identity` of each folder that is known to hold them.
_IN_USE: weakref.WeakValueDictionary[object, "Pretrained"] = weakref.WeakValueDictionary()

logger = logging.getLogger(__name__)


def pin(settings: Settings) -> dict[str, str]:
    """Returns "name@commit" for each key that names a model on the hub."""
    names = {key: settings.flat()[key] for key in ("parser.pretrained", "data.word_vectors")}
    return {  # The hub's cache names each folder after its commit.
        key: f"{name.partition('@')[0]}@{locate(name).name}"
        for key, name in names.items()
        if name and not paths.parse(name).exists()
    }


def locate(name: str) -> epath.Path:
    """Returns the folder that `name` is, or else that of the hub's `model` or `model@commit`.

    The hub is asked only for the files that its cache on this machine lacks.
    """
    folder = paths.parse(name)
    if not folder.is_dir():
        model, _, commit = name.partition("@")
        for file in MODEL_FILES:  # One by one, since not every mirror lists a model's files.
            folder = _download(model, file, commit).parent
            commit = folder.name
    if missing := [file for file in MODEL_FILES if not (folder / file).exists()]:
        raise _lacking(name, missing[0])
    return folder


def _download(model: str, file: str, commit: str) -> epath.Path:
    import huggingface_hub
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, file, revision=commit or None)
        if isinstance(cached, str):
            return paths.parse(cached)
        logger.info("Downloading %s of %s from the Hugging Face Hub", file, model)
        with heartbeat.stage(f"downloading {model}"):
            path = huggingface_hub.hf_hub_download(model, file, revision=commit or None)
        return paths.parse(path)
    except Exception as error:  # The hub's errors have no common class.
        # The local error means that the hub was not reached, and so may well have the file.
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            raise _lacking(model, file) from error
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{model} is not a file or folder, and the Hugging Face Hub did not give "
            f"the {file} of a model of that name: {reason}"
        ) from error


def _lacking(name: str, file: str) -> InputError:
    return InputError(
        f"the pretrained model {name} has no {file}. Use one that has {', '.join(MODEL_FILES)}, "
        "or save it and its tokenizer to a folder with Transformers' `save_pretrained`."
    )


@contextlib.contextmanager
def reading(folder: epath.Path) -> Iterator[None]:
    """Blames an encoder's files for any failure to make sense of them."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The tokenizer and ONNX Runtime raise plain Exception.
        raise InputError(
            f"cannot read the pretrained model in {folder} ({error!r}). Copy it again."
        ) from error


def _identity(files: Sequence[pathlib.Path]) -> object:
    """Returns what changes when any of the files is rewritten or replaced."""
    return tuple(
        (file.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns)
        for file, stat in zip(files, map(pathlib.Path.stat, files), strict=True)
    )


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Pretrained:
    """A pretrained encoder.

    Attributes:
        tokenizer: Cuts off the subwords that the model has no position for.
        heads: The number of attention heads.
        epsilon: What each normalisation adds to a variance.
        layers: Each layer's parameters, from the bottom up, as NumPy arrays.
        subwords: The embedding of each subword.
        positions: The embedding of each position, plus that of the first token type.
        norm: The scale and bias that normalise the embeddings.
    """

    tokenizer: Any
    heads: int
    epsilon: float
    layers: Sequence[Any]
    subwords: np.ndarray
    positions: np.ndarray
    norm: Mapping[str, np.ndarray]

    @classmethod
    def load(cls, folder: epath.Path) -> Self:
        """Reads the folder that `locate` returned, unless its encoder is in use already."""
        with reading(folder):
            files = [paths.local(folder / file) for file in MODEL_FILES]
            loaded = _IN_USE.get(identity := _identity(files)) or cls._load(*files)
            _IN_USE[identity] = loaded
            return typing.cast(Self, loaded)

    @classmethod
    def _load(cls, config_file: Any, tokenizer_file: Any, weights_file: Any) -> Self:
        import safetensors.numpy

        config = json.loads(config_file.read_bytes())
        kind, activation = config.get("model_type"), config.get("hidden_act")
        positions_are = config.get("position_embedding_type", "absolute")
        if kind not in _MODEL_TYPES or (activation, positions_are) != ("gelu", "absolute"):
            raise InputError(
                f"{config_file} describes a {kind} model with {activation} and {positions_are} "
                "positions. Use BERT or RoBERTa, with gelu and absolute positions."
            )
        tensors = {
            name.removeprefix("roberta.").removeprefix("bert."): tensor
            for name, tensor in safetensors.numpy.load_file(weights_file).items()
        }
        table, positions, types = (
            tensors[f"embeddings.{name}_embeddings.weight"].astype(np.float32, copy=False)
            for name in ("word", "position", "token_type")
        )
        positions = positions[0 if kind == "bert" else config["pad_token_id"] + 1 :][:MOST_SUBWORDS]
        tokenizer = subwords.read_tokenizer(tokenizer_file)
        tokenizer.enable_truncation(len(positions))
        layers = [
            {part: _part(tensors, f"encoder.layer.{n}.{name}") for part, name in _PARTS.items()}
            for n in range(config["num_hidden_layers"])
        ]
        heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        norm = _part(tensors, "embeddings.LayerNorm")
        return cls(tokenizer, heads, epsilon, layers, table, positions + types[0], norm)

    def note_copy(self, folder: epath.Path) -> None:
        """Lets `load` give this encoder for a folder to which its files have just been copied."""
        if not paths.is_remote(folder):
            _IN_USE[_identity([paths.local(folder / file) for file in MODEL_FILES])] = self

    def embed(self, words: Sequence[str], markers: Collection[str] = ()) -> Arrays:
        """Returns the input "states" of the subwords, and their "owners" for `WordVectors`.

        An entity marker is read as its first letters, `city` for `city_name0`. It is the parser's
        own embedding that tells the markers of one kind apart.
        """
        words = [re.split(r"(?<=.)[\d_]", word)[0] if word in markers else word for word in words]
        ids, owners = subwords.of_sentence(self.tokenizer, words)
        x = self.subwords[ids] + self.positions[: len(ids)]
        x -= x.mean(axis=-1, keepdims=True)
        x /= np.sqrt(x.var(axis=-1, keepdims=True) + self.epsilon)
        return {"states": x * self.norm["scale"] + self.norm["bias"], "owners": owners}


def _part(tensors: Mapping[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    """Returns a Dense's or a LayerNorm's parameters. Old files call the latter gamma and beta."""
    suffixes = ("gamma", "beta") if f"{name}.gamma" in tensors else ("weight", "bias")
    weight, bias = (tensors[f"{name}.{s}"].astype(np.float32, copy=False) for s in suffixes)
    return {"kernel" if weight.ndim == 2 else "scale": weight.T, "bias": bias}
