"""The folder that a run writes. docs/run-folder.md describes its files."""

import contextlib
import importlib.metadata
import json
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

import flax.serialization
from etils import epath
from jaxtyping import PyTree
from ml_collections import ConfigDict

import semtag_jax
from data_pipeline.batches.encoding import Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.batches.tables.preprocessing import TablePreprocessor
from data_pipeline.batches.tables.vocabularies import TableVocabularies
from data_pipeline.corpora import has_tables
from data_pipeline.errors import InputError
from data_pipeline.files import locks, paths
from semtag_jax import config as configs

FORMAT_VERSION = 1

CONFIG = "config.json"
PREPROCESSOR = "preprocessor.json"
VOCABULARIES = "vocabularies.json"
GUIDE = "decoding.json"
PRETRAINED = "pretrained"
METRICS = "metrics.json"
RECORD = "record.json"
REPORT = "report.html"
COMPARISON = "comparison.html"

# All that a run writes. config.json marks the others as a run's, so it is cleared last.
_RESULTS = (METRICS, RECORD, REPORT, COMPARISON, "weights", "history", "tagged", "predictions")
_OWNED = (
    *_RESULTS,
    "checkpoints",
    "tensorboard",
    PRETRAINED,
    PREPROCESSOR,
    VOCABULARIES,
    GUIDE,
    CONFIG,
)
_STAGES = ("tagger", "parser", "finetune")
_MAY_RISE = tuple(f"{stage}.steps" for stage in _STAGES)
_TAGGER_KEYS = ("seed", "data.", "tagger.", "device.")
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
        names = sorted(path.stem for path in self._files(kind) if path.suffix == ".jsonl")
        return {side: self.read(f"{kind}/{side}.jsonl") for side in names}

    def weights(self, model: str) -> PyTree:
        return self.read(f"weights/{model}.msgpack")

    def config(self) -> ConfigDict:
        return configs.restore(configs.flatten(ConfigDict(self._header()["config"])))

    def fingerprint(self) -> str:
        return self._header()["data_fingerprint"]

    def preprocessor(self) -> Preprocessor:
        kind = TablePreprocessor if has_tables(self.config().data.corpus) else Preprocessor
        return kind.from_json(self.read(PREPROCESSOR))

    def vocabularies(self) -> Vocabularies:
        kind = TableVocabularies if has_tables(self.config().data.corpus) else Vocabularies
        return kind.from_json(self.read(VOCABULARIES))

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuses any other job this folder. A bucket has no locks, so there it does nothing."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Give --workdir a folder.")
        with contextlib.nullcontext() if paths.is_remote(self.path) else locks.held(self.path):
            yield

    def earlier(self, *, overwrite: bool) -> dict[str, Any]:
        """Returns the flat config of the run to resume, which is empty for a new run."""
        if self.has(CONFIG):
            earlier = configs.flatten(self.config())
            return {} if overwrite else earlier
        for name in filter(self.has, _OWNED):
            raise InputError(f"{self.path} has a {name} that no run wrote. Use another --workdir.")
        return {}

    def check(self, config: ConfigDict, fingerprint: str | None = None) -> None:
        """Refuses to resume if the folder's run has other settings or other data."""
        refused = {
            key: (old, new)
            for key, (old, new) in self._differences(config).items()
            if not key.startswith("decode.") and not (key in _MAY_RISE and new > old)
        }
        changes = [
            f"{key} is {old!r} there and {new!r} here" for key, (old, new) in refused.items()
        ]
        flags = shlex.join(f"--config.{key}={old}" for key, (old, _) in refused.items())
        if fingerprint not in (None, self.fingerprint()):
            changes.append("the data has changed")
        if changes:
            presets = self.config().presets
            remedy = f"set {flags}"
            if presets != config.presets:
                remedy = f"name its presets, as in --config={config.name}:{','.join(presets)}"
            raise InputError(
                f"{self.path} holds another run: {'; '.join(changes)}. "
                "Use another --workdir, or --overwrite to replace that run."
                + (f" To resume it, {remedy}" if flags else "")
            )

    def check_not_inside(self, model: epath.Path) -> None:
        """Refuses a pretrained model that `begin` would clear."""
        if model.exists() and model.resolve() == (self.path / PRETRAINED).resolve():
            raise InputError(f"--overwrite would clear {model}. Name a copy of it, or the hub's.")

    def begin(self, config: ConfigDict, fingerprint: str, *, resume: bool) -> None:
        """Clears what this run outdates, and records its config."""
        if resume:
            self.check(config, fingerprint)
            raised = self._differences(config).keys() & _MAY_RISE
            if raised:  # Or an interruption would leave new weights beside old scores.
                self._clear(self.path / name for name in _RESULTS)
            for place, stage in enumerate(_STAGES, start=1):
                if f"{stage}.steps" in raised and self.checkpoints(stage).exists():
                    later = _STAGES[place:]
                    self._clear([*map(self.checkpoints, later), *map(self.events, later)])
        else:
            self._clear(self.path / name for name in _OWNED)
        files = (path for name in ("", "checkpoints", *_RESULTS) for path in self._files(name))
        self._clear(path for path in files if paths.is_partial(path))
        versions = {name: importlib.metadata.version(name) for name in _PACKAGES}
        header = {
            "format_version": FORMAT_VERSION,
            "config": config.to_dict(),
            "data_fingerprint": fingerprint,
            "versions": {"semtag-jax": semtag_jax.__version__, **versions},
        }
        self.write(CONFIG, header)

    def copy_tagger(self, other: "RunFolder") -> None:
        """Takes another run's tagger checkpoints, if this run would compute the same ones."""
        same_data = other.fingerprint() == self.fingerprint()
        differences = other._differences(self.config())
        same_settings = not any(key.startswith(_TAGGER_KEYS) for key in differences)
        source, target = other.checkpoints("tagger"), self.checkpoints("tagger")
        if same_data and same_settings and source.exists() and not target.exists():
            paths.copy_atomically(source.iterdir(), target)

    def _files(self, name: str) -> list[epath.Path]:
        return list((self.path / name).iterdir()) if (self.path / name).is_dir() else []

    def _differences(self, config: ConfigDict) -> dict[str, tuple[Any, Any]]:
        return configs.differences(config, configs.flatten(self.config()))

    def _header(self) -> dict[str, Any]:
        header = self.read(CONFIG)
        if not isinstance(header, dict) or "data_fingerprint" not in header:
            raise InputError(f"no run wrote {self.path / CONFIG}. Use another --workdir.")
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer semtag-jax. Upgrade to open it.")
        return header

    def _clear(self, outdated: Iterable[epath.Path]) -> None:
        for path in outdated:
            paths.remove(path)


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
