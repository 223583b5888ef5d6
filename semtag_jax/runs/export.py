"""Writes a run's tagged pairs, so that its tagger can feed any parser, or its parser alone."""

import json
import re
from collections.abc import Iterable, Mapping

from etils import epath

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax import run_folder
from semtag_jax.parsing import Parser
from semtag_jax.run_folder import CONFIG, RunFolder

_FIELDS = {"word": "words", "tag": "tags", "predicate": "tokens", "column": "columns"}


def export(workdir: epath.Path, output: epath.Path) -> list[epath.Path]:
    """Writes `{train,valid,test}.word-predicate.{word,tag,predicate}`, and returns their paths."""
    folder = RunFolder(workdir)
    sides = "train", *folder.read(run_folder.METRICS)
    if not folder.settings().has_tagger:
        raise InputError(f"{workdir} has no tagger. Export a run with the `st` or `as` preset.")
    texts = {}
    for side in sides:
        stem = f"{'valid' if side == 'dev' else side}.word-predicate"
        with folder.reading(name := f"tagged/{side}.jsonl"):
            instances = folder.read(name)
            for suffix, field in _FIELDS.items():
                if field == "words" or instances[0].get(field):
                    texts[output / f"{stem}.{suffix}"] = "".join(_line(i[field]) for i in instances)
    return _write({path: text.encode() for path, text in texts.items()})


def export_parser(workdir: epath.Path, output: epath.Path) -> list[epath.Path]:
    """Writes a folder with only what `Parser.load` reads, and returns the paths of its files."""
    folder, settings = RunFolder(workdir), Parser.load(workdir).settings
    models = ["tagger"] * settings.has_tagger + settings.stages[-1:]
    names = [run_folder.PREPROCESSOR, run_folder.VOCABULARIES, run_folder.GUIDE]
    names += [*run_folder.MODEL_COPY, *(f"weights/{model}.msgpack" for model in models)]
    files = {output / name: (folder.path / name).read_bytes() for name in filter(folder.has, names)}
    header = json.dumps(folder.header() | {run_folder.EXPORTED: True}, indent=1) + "\n"
    return _write(files | {output / CONFIG: header.encode()})


def _write(files: Mapping[epath.Path, bytes]) -> list[epath.Path]:
    existing = [path for path in files if path.exists()]
    for path in existing:  # An export that was killed may have named some of its files.
        if len(existing) == len(files) or path.read_bytes() != files[path]:
            raise InputError(f"{path} exists already. Delete it, or use another --output.")
    paths.write_together(files)
    return list(files)


def _line(items: Iterable[str | None]) -> str:
    """A space inside a token, as in 'new york', becomes ▁ so that the line splits correctly."""
    return " ".join(re.sub(r"\s", "▁", item or "null") for item in items) + "\n"
