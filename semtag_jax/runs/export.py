"""Writes a run's tagged pairs, so that its tagger can feed any parser, or its parser alone."""

import dataclasses
import pathlib
import re
from collections.abc import Collection, Iterable, Mapping

from etils import epath

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.config import Settings
from semtag_jax.prediction import Parser
from semtag_jax.runs import current, requirements
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import CONFIG, PREPROCESSOR, VOCABULARIES, RunFolder

_FIELDS = {"word": "words", "tag": "tags", "predicate": "tokens", "column": "columns"}
_PATH_KEYS = (
    *("data.path", "data.train", "data.dev", "data.lexicon", "data.tools"),
    *("data.word_vectors", "parser.pretrained"),
)


def export(workdir: epath.Path, output: epath.Path) -> list[epath.Path]:
    """Writes `{train,valid,test}.word-predicate.{word,tag,predicate}`, and returns their paths."""
    return _write(current.read(workdir, lambda folder: _tagged_files(folder, output)))


def _tagged_files(folder: RunFolder, output: epath.Path) -> dict[epath.Path, bytes]:
    sides = "train", *folder.read(run_folder.METRICS)
    if not folder.settings().has_tagger:
        raise InputError(f"{folder.path} has no tagger. Export a run with the `st` or `as` preset.")
    texts = {}
    for side in sides:
        stem = f"{'valid' if side == 'dev' else side}.word-predicate"
        with folder.reading(name := f"tagged/{side}.jsonl"):
            instances = folder.read(name)
            for suffix, field in _FIELDS.items():
                if field == "words" or instances[0].get(field):
                    texts[output / f"{stem}.{suffix}"] = "".join(_line(i[field]) for i in instances)
    return {path: text.encode() for path, text in texts.items()}


def export_parser(workdir: epath.Path, output: epath.Path) -> list[epath.Path]:
    """Writes a folder with only what `Parser.load` needs, and returns the paths of its files.

    It has no path of this machine, and no cell of the database unless a pair has that too.
    """
    return _write(current.read(workdir, lambda run: _parser_files(run.final(), output)))


def _parser_files(folder: RunFolder, output: epath.Path) -> dict[epath.Path, bytes]:
    parser = Parser.read(folder)  # Refuses an unfinished or a damaged run.
    settings, predictor = parser.settings, parser.predictors[0]
    preprocessor = predictor.preprocessor_class.from_json(folder.preprocessor())  # As trained.
    has_database = bool(settings.data.database or settings.data.facts)
    if linker := preprocessor.utterances.linker:
        preprocessor = preprocessor.with_linker(linker.exported(has_database=has_database))
    header = folder.header()
    config = dataclasses.asdict(_without_paths(settings, header.get("hub_models", {})))
    rewritten = {
        PREPROCESSOR: preprocessor.to_json(),
        VOCABULARIES: predictor.exported(folder.vocabularies()),
        CONFIG: header
        | {
            "format_version": run_folder.FORMAT_VERSION,
            "config": config,
            "database": None,
            run_folder.NEEDS_DATABASE: has_database or header.get(run_folder.NEEDS_DATABASE, False),
            run_folder.EXPORTED: True,
        },
    }
    models = ["tagger", settings.stages[-1]] if settings.has_tagger else [settings.stages[-1]]
    encoders = *run_folder.MODEL_COPY, *run_folder.FROZEN_COPY
    names = [run_folder.RANKER, *encoders, *(f"weights/{model}.msgpack" for model in models)]
    files = {name: (folder.path / name).read_bytes() for name in filter(folder.has, names)}
    files |= {name: run_folder.json_text(content).encode() for name, content in rewritten.items()}
    files |= {name: text.encode() for name, text in requirements.files(parser).items()}
    return {output / name: content for name, content in files.items()}


def _without_paths(settings: Settings, hub_models: Collection[str]) -> Settings:
    """Leaves only the name of each file. `hub_models` has the keys that name no file.

    The database's name goes too, or any file so named in the working folder would be opened.
    """
    values = settings.flat()
    names = {key: _name(values[key]) for key in _PATH_KEYS if key not in hub_models}
    names |= {"data.database": "", "data.facts": ""}
    return settings.with_values(names | {"data.test": [_name(path) for path in settings.data.test]})


def _name(path: str) -> str:
    """A key that was set stays set, even to the folder "."."""
    return (pathlib.PurePath(path).name or ".") if path else ""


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
