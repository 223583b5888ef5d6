"""The folder that a run writes. docs/run-folder.md describes its files."""

import dataclasses
import importlib.metadata
import json
from collections.abc import Iterable
from typing import Any

import flax.serialization
from etils import epath
from jaxtyping import PyTree

import semtag_jax
from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.config import Settings
from semtag_jax.config.settings import flatten
from semtag_jax.run_folder import migrations

FORMAT_VERSION = 2

CONFIG = "config.json"
PREPROCESSOR = "preprocessor.json"
VOCABULARIES = "vocabularies.json"
GUIDE = "decoding.json"
PRETRAINED = "pretrained"
METRICS = "metrics.json"
RECORD = "record.json"
REPORT = "report.html"
COMPARISON = "comparison.html"

_PACKAGES = ("jax", "flax", "optax", "orbax-checkpoint", "numpy", "nltk")


class RunFolder:
    """Reads and writes a run's files. Every write is atomic."""

    def __init__(self, path: paths.Name) -> None:
        self.path = paths.parse(path)

    def checkpoints(self, model: str) -> epath.Path:
        return self.path / "checkpoints" / model

    def events(self, model: str) -> epath.Path:
        return self.path / "tensorboard" / model

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def read(self, name: str) -> Any:
        """Returns the content of a .json, .jsonl or .msgpack file."""
        path = self.path / name
        if not path.exists() or path.is_dir():
            cause = "its run has not finished" if self.has(CONFIG) else "it is not a run folder"
            raise InputError(f"{self.path} has no {name}, so {cause}. Train with this --workdir.")
        try:
            if path.suffix == ".msgpack":
                return flax.serialization.msgpack_restore(path.read_bytes())
            if path.suffix == ".jsonl":
                return [json.loads(line) for line in path.read_bytes().splitlines()]
            return json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(
                f"{path} is damaged ({error}). Copy it again, or train in a new folder."
            ) from error

    def write(self, name: str, content: Any) -> None:
        """Writes a .json, .jsonl or .msgpack file, or any other as the text that `content` is."""
        path = self.path / name
        if path.suffix == ".json":
            content = json.dumps(content, ensure_ascii=False, indent=1) + "\n"
        elif path.suffix == ".jsonl":
            content = json_lines(content)
        elif path.suffix == ".msgpack":
            content = flax.serialization.msgpack_serialize(content)
        paths.write_atomically(path, content)

    def sides(self, kind: str) -> dict[str, list[dict[str, Any]]]:
        """Returns the records of each side under "predictions" or "tagged"."""
        names = sorted(path.stem for path in self.files(kind) if path.suffix == ".jsonl")
        return {side: self.read(f"{kind}/{side}.jsonl") for side in names}

    def weights(self, model: str) -> PyTree:
        return self.read(f"weights/{model}.msgpack")

    def settings(self) -> Settings:
        return migrations.settings(flatten(self._header()["config"]))

    def fingerprint(self) -> str:
        return self._header()["data_fingerprint"]

    def preprocessor(self) -> dict[str, Any]:
        """Returns what `Preprocessor.from_json` takes."""
        return migrations.preprocessor(self.read(PREPROCESSOR))

    def write_header(self, settings: Settings, fingerprint: str) -> None:
        versions = {name: importlib.metadata.version(name) for name in _PACKAGES}
        header = {
            "format_version": FORMAT_VERSION,
            "config": dataclasses.asdict(settings),
            "data_fingerprint": fingerprint,
            "versions": {"semtag-jax": semtag_jax.__version__, **versions},
        }
        self.write(CONFIG, header)

    def files(self, name: str) -> list[epath.Path]:
        return list((self.path / name).iterdir()) if (self.path / name).is_dir() else []

    def _header(self) -> dict[str, Any]:
        header = self.read(CONFIG)
        if not isinstance(header, dict) or "data_fingerprint" not in header:
            raise InputError(f"no run wrote {self.path / CONFIG}. Use another --workdir.")
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer semtag-jax. Upgrade to open it.")
        return header


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
