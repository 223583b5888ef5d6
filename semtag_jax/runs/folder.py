"""The folder that a run writes. docs/batch-jobs.md describes its files."""

import contextlib
import dataclasses
import importlib.metadata
import json
import pathlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from etils import epath

import semtag_jax
from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.config import Settings
from semtag_jax.config.settings import flatten
from semtag_jax.runs import migrations, weights_file

FORMAT_VERSION = 3

CONFIG = "config.json"
PREPROCESSOR = "preprocessor.json"
VOCABULARIES = "vocabularies.json"
RANKER = "decoding.json"
PRETRAINED = "pretrained"
MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
MODEL_COPY = tuple(f"{PRETRAINED}/{name}" for name in MODEL_FILES)
# An encoder that stays frozen, as `SentenceEncoder.save` writes it.
FROZEN_COPY = tuple(
    f"frozen_encoder/{name}" for name in ("tokenizer.json", "embeddings.npy", "layers.onnx")
)
SEEN = "seen.json"
METRICS = "metrics.json"
RECORD = "record.json"
REPORT = "report.html"
COMPARISON = "comparison.html"
TRAINING_PAIRS = "review/pairs.jsonl"
REVIEW = "review/predictions.json"
REGRESSIONS = "review/regressions.json"
FINAL = "final"  # The folder of the parser that `data.refit` trains on every pair.

EXPORTED = "exported"  # In the config.json of a folder that holds only what prediction needs.
NEEDS_DATABASE = "needs_database"  # There too, if the export left a database's names out.

_HEADER_START = b'{\n "format_version": '
_PACKAGES = ("jax", "flax", "optax", "orbax-checkpoint", "numpy", "snowballstemmer")


class DamagedError(InputError):
    """A run's file can be read, and does not hold what the run wrote."""


class RunFolder:
    """Reads and writes a run's files. Every write is atomic."""

    def __init__(self, path: paths.Name) -> None:
        self.path = paths.parse(path)

    def checkpoints(self, model: str) -> epath.Path:
        return self.path / "checkpoints" / model

    def events(self, model: str) -> epath.Path:
        return self.path / "tensorboard" / model

    def final(self) -> "RunFolder":
        """Returns the folder of the parser to use, which is this one unless the run refits."""
        if not self.settings().data.refit:
            return self
        if not self.has(f"{FINAL}/{PREPROCESSOR}"):
            raise InputError(
                f"{self.path} has no {FINAL}/{PREPROCESSOR}, so its run has not finished. "
                "Train with this --workdir."
            )
        return RunFolder(self.path / FINAL)

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def read(self, name: str) -> Any:
        """Returns the content of a .json, .jsonl or .msgpack file."""
        path = self.path / name
        if not path.exists() or path.is_dir():
            if name != CONFIG and self.has(CONFIG) and self.header().get(EXPORTED):
                raise InputError(f"{self.path} is an exported parser, with no {name}. Use its run.")
            cause = "its run has not finished" if self.has(CONFIG) else "it is not a run folder"
            raise InputError(f"{self.path} has no {name}, so {cause}. Train with this --workdir.")
        with self.reading(name):
            if path.suffix == ".msgpack":
                return weights_file.from_bytes(path.read_bytes())
            if path.suffix == ".jsonl":
                return [json.loads(line) for line in path.read_bytes().splitlines()]
            return {**json.loads(path.read_bytes())}

    @contextlib.contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Blames a file for any failure to make sense of its content."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            remedy = "delete it and repeat the command that wrote it"
            raise DamagedError(
                f"{self.path / name} is damaged, or is not this run's. Copy it again, or "
                f"{'train anew with --overwrite' if name == CONFIG else remedy}."
            ) from error

    def write(self, name: str, content: Any) -> None:
        """Writes a .json, .jsonl or .msgpack file, or any other as the text that `content` is."""
        path = self.path / name
        if path.suffix == ".json":
            content = json_text(content)
        elif path.suffix == ".jsonl":
            content = json_lines(content)
        elif path.suffix == ".msgpack":
            content = weights_file.to_bytes(content)
        paths.write_atomically(path, content)

    def write_model(self, model: str, params: Any, history: dict[str, Any]) -> None:
        self.write(f"history/{model}.json", {**history, "shapes": weights_file.shapes(params)})
        self.write(f"weights/{model}.msgpack", params)

    def weights(self, model: str) -> Any:
        """Returns the parameters, if they have the shapes that the model's history may list."""
        history = self.read(name) if self.has(name := f"history/{model}.json") else {}
        with self.reading(name := f"weights/{model}.msgpack"):
            if history.get("shapes") not in (None, weights_file.shapes(params := self.read(name))):
                raise ValueError("other shapes")
        return params

    def settings(self) -> Settings:
        with self.reading(CONFIG):
            return migrations.settings(flatten(self.header()["config"]))

    def preprocessor(self) -> dict[str, Any]:
        """Returns what `Preprocessor.from_json` takes."""
        with self.reading(PREPROCESSOR):
            return migrations.preprocessor(self.read(PREPROCESSOR))

    def vocabularies(self) -> dict[str, Any]:
        """Returns what `Family.save` wrote."""
        saved = self.read(VOCABULARIES)
        return migrations.vocabularies(saved, self.read(RANKER) if self.has(RANKER) else {})

    def write_header(self, settings: Settings, sources: Mapping[str, Any]) -> None:
        """`sources` identifies what the run reads: `Dataset.digests`, and "hub_models"."""
        versions = {name: importlib.metadata.version(name) for name in _PACKAGES}
        database = settings.data.database or settings.data.facts
        header = {
            "format_version": FORMAT_VERSION,
            "config": dataclasses.asdict(settings),
            **sources,
            "database": database and _absolute(database),
            "versions": {"semtag-jax": semtag_jax.__version__, **versions},
        }
        self.write(CONFIG, header)

    def database(self) -> str | None:
        """Returns the full path of the user's database or facts, if they are still there."""
        path = self.header().get("database")
        return path if path and pathlib.Path(path).is_file() else None

    def files(self, name: str) -> list[epath.Path]:
        return list((self.path / name).iterdir()) if (self.path / name).is_dir() else []

    def header(self) -> dict[str, Any]:
        try:
            header = self.read(CONFIG)
        except DamagedError:
            # Too little may be left of a run's to tell it from a user's, but for its company.
            start = (self.path / CONFIG).read_bytes()[: len(_HEADER_START)].rstrip(b"\0")
            cut_short = _HEADER_START.startswith(start) and self.has(VOCABULARIES)
            if start == _HEADER_START or cut_short:
                raise
            header = {}
        if not {"format_version", "data_fingerprint"} <= header.keys():
            raise InputError(f"no run wrote {self.path / CONFIG}. Use another --workdir.")
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer semtag-jax. Upgrade to open it.")
        return header


def _absolute(name: str) -> str:
    return name if paths.is_remote(name) else str(paths.local(name).absolute())


def json_text(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
