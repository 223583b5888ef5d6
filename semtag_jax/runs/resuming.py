"""Whether a folder's run may go on, and what a new or longer run clears."""

import contextlib
import os
import pathlib
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import locks, paths
from semtag_jax.config import Settings
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import (
    CONFIG,
    FINAL,
    METRICS,
    MODEL_COPY,
    VOCABULARIES,
    DamagedError,
    RunFolder,
)

DIGESTS = {"data_fingerprint": "the data", "database_digest": "the database"}

_OF_A_STAGE = "weights/{}.msgpack", "history/{}.json"
_OF_A_SIDE = "tagged/{}", "predictions/{}", "predictions/tables/{}", "predictions/official/{}"
_OF_THE_PARSER = run_folder.REVIEW, run_folder.REGRESSIONS  # Resuming does not write these again.
# The names that Orbax, `Checkpoints`, TensorBoard and the profiler give, in each stage's folders.
_PROGRESS = {
    "checkpoints/{}": r"(damaged-)?\d+(\.orbax-checkpoint-tmp.*)?",
    "tensorboard/{}": r"events\.out\.tfevents\..+",
    "tensorboard/{}/plugins/profile": r"[\d_]+",
}
_STAGES = ("tagger", "parser", "finetune")
_MAY_RISE = tuple(f"{stage}.steps" for stage in _STAGES)
_TAGGER_KEYS = ("seed", "data.", "tagger.", "device.", "parser.family", "augment.recombination")
# These cannot alter a result. Files may move, because the data's fingerprint covers their content.
_INCONSEQUENTIAL = {
    *("name", "presets", "data.loader", "checkpoint.every", "checkpoint.keep"),
    *("data.path", "data.train", "data.dev", "data.test"),
    *("data.lexicon", "data.database", "data.facts", "data.tools", "data.now"),
    *("device.updates_per_dispatch", "device.require_accelerator", "device.profile"),
}


def consequential(settings: Settings) -> dict[str, Any]:
    """Returns the values that can alter a run, by dotted key."""
    return {key: value for key, value in settings.flat().items() if key not in _INCONSEQUENTIAL}


def with_saved_choices(settings: Settings, saved: Mapping[str, Any]) -> Settings:
    """Returns the settings with each automatic key as the flat settings of a run have it."""
    automatic = [key for key, value in consequential(settings).items() if value is None]
    return settings.with_values({key: saved[key] for key in automatic})


def differences(saved: Settings, settings: Settings) -> dict[str, tuple[Any, Any]]:
    """Returns (saved value, new value) for each key that is set otherwise and can alter a run."""
    old, new = saved.flat(), consequential(settings)
    return {key: (old[key], new[key]) for key in new if new[key] not in (None, old[key])}


def changed_data(saved: Mapping[str, Any], digests: Mapping[str, Any]) -> list[str]:
    """Names what differs. Format 1 recorded no database, and a run may gain or lose one."""
    both = (key for key in DIGESTS if saved.get(key) and digests.get(key))
    return [DIGESTS[key] for key in both if saved[key] != digests[key]]


@contextlib.contextmanager
def claimed(folder: RunFolder) -> Iterator[None]:
    """Refuses any other job this folder. A bucket has no locks, so there it does nothing."""
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{folder.path} is a file. Give --workdir a folder.")
    with contextlib.nullcontext() if paths.is_remote(folder.path) else locks.held(folder.path):
        yield


def earlier(folder: RunFolder, *, overwrite: bool) -> Settings | None:
    """Returns the settings of the run to resume, or None for a new run."""
    with contextlib.suppress(DamagedError) if overwrite else contextlib.nullcontext():
        if folder.has(CONFIG):
            settings = folder.settings()  # Refuses a user's own config.json, even to overwrite.
            if folder.header().get(run_folder.EXPORTED) and not overwrite:
                raise InputError(f"{folder.path} is an exported parser. Use another --workdir.")
            return None if overwrite else settings
    return None


def check(folder: RunFolder, settings: Settings, digests: Mapping[str, Any] = {}) -> None:
    """Refuses to resume if the folder's run has other settings or other data."""
    saved = folder.settings()
    refused = {
        key: (old, new)
        for key, (old, new) in differences(saved, settings).items()
        if not key.startswith("decode.") and not (key in _MAY_RISE and new > old)
    }
    changes = [f"{key} is {old!r} there and {new!r} here" for key, (old, new) in refused.items()]
    changes += [f"{what} has changed" for what in changed_data(folder.header(), digests)]
    if changes:
        remedy = "set " + shlex.join(f"--config.{key}={old}" for key, (old, _) in refused.items())
        if saved.presets != settings.presets:
            remedy = f"end --config with its presets, :{','.join(saved.presets)}"
        raise InputError(
            f"{folder.path} holds another run: {'; '.join(changes)}. "
            "Use another --workdir, or --overwrite to replace that run."
            + (f" To resume it, {remedy}" if refused else "")
        )


def check_vocabularies(folder: RunFolder, learned: Mapping[str, Any]) -> None:
    """Refuses checkpoints that number the words otherwise.

    A run saves its preprocessor on finishing. Until then, a later release may learn another.
    """
    trained = any(folder.checkpoints(stage).exists() for stage in _STAGES)
    if not trained or folder.has(run_folder.PREPROCESSOR) or not folder.has(VOCABULARIES):
        return
    saved = folder.read(VOCABULARIES)
    for name in ("words", "tokens", "symbols"):
        if changed := set(saved.get(name, ())).symmetric_difference(learned[name]):
            raise InputError(
                f"{folder.path} has no {run_folder.PREPROCESSOR}, and its checkpoints have other "
                f"{name} than this release makes of the pairs, such as {min(changed)!r}. Finish "
                "the run with the release that began it, or train anew with --overwrite."
            )


def begin(
    folder: RunFolder,
    settings: Settings,
    sources: Mapping[str, Any],
    sides: Collection[str],
    *,
    resume: bool,
) -> None:
    """Clears what this run outdates, and records it."""
    check_room(folder, settings, sides, resume=resume)
    saved, saved_sides = _held(folder, settings, sides)
    if not resume:
        _clear(folder, _old_files(folder, settings, sides), follow_links=False)
    elif raised := differences(saved, settings).keys() & _MAY_RISE:
        # Or an interruption would leave new weights beside old scores.
        _clear(folder, _results(saved, saved_sides))
        for place, stage in enumerate(_STAGES, start=1):
            if f"{stage}.steps" in raised and folder.checkpoints(stage).exists():
                _clear(folder, _progress(folder, _STAGES[place:]))
    elif differences(saved, settings):
        _clear(folder, _OF_THE_PARSER)
    _clear_partial_files(folder, _files(folder, settings, sides))
    folder.write_header(settings, sources)


def check_room(
    folder: RunFolder, settings: Settings, sides: Collection[str], *, resume: bool
) -> None:
    """Refuses a run that would write over a user's file, or clear a model that it reads."""
    old = _old_files(folder, settings, sides)
    for name in _files(folder, settings, sides):
        if name not in old and folder.has(name):
            raise InputError(
                f"{folder.path} has a {name} that no run wrote. Move it, or use another --workdir."
            )
    cleared = {os.path.realpath(folder.path / name) for name in old if not resume}
    for model in filter(None, (settings.parser.pretrained, settings.data.word_vectors)):
        if os.path.realpath(paths.parse(model) / run_folder.MODEL_FILES[-1]) in cleared:
            raise InputError(f"--overwrite would clear {model}. Name a copy, or the hub's.")


def copy_run(source: RunFolder, target: RunFolder) -> None:
    """Puts a finished run's files in place of another's. If it is stopped, it can be repeated."""
    settings, sides = source.settings(), list(source.read(METRICS))
    names = _files(source, settings, sides)
    _clear(target, _old_files(target, settings, sides), follow_links=False)
    _clear(target, names, follow_links=False)
    _clear_partial_files(target, names)
    for name in filter(source.has, names):
        paths.copy_atomically(source.path / name, target.path / name, twin=source.path / name)


def copy_tagger(source: RunFolder, target: RunFolder) -> None:
    """Copies a run's tagger checkpoints, if the other run would compute the same ones."""
    same_data = not changed_data(source.header(), target.header())
    changed = differences(source.settings(), target.settings())
    theirs, ours = source.checkpoints("tagger"), target.checkpoints("tagger")
    same_settings = not any(key.startswith(_TAGGER_KEYS) for key in changed)
    same_words = source.has(VOCABULARIES) and source.read(VOCABULARIES) == target.read(VOCABULARIES)
    if same_data and same_settings and same_words and theirs.exists() and not ours.exists():
        paths.copy_atomically(theirs, ours)


def _held(
    folder: RunFolder, settings: Settings, sides: Collection[str]
) -> tuple[Settings, Collection[str]]:
    """Returns the settings and the sides of the folder's run, or those given if it cannot tell."""
    if folder.has(CONFIG):
        with contextlib.suppress(DamagedError):
            settings = folder.settings()
        with contextlib.suppress(InputError):  # An unfinished run has no metrics.
            sides = list(folder.read(METRICS))
    return settings, sides


def _old_files(folder: RunFolder, settings: Settings, sides: Collection[str]) -> list[str]:
    return _files(folder, *_held(folder, settings, sides)) if folder.has(CONFIG) else []


def _results(settings: Settings, sides: Collection[str]) -> list[str]:
    sides = set(sides) - {"train"}
    return [
        *(METRICS, run_folder.RECORD, run_folder.REPORT, run_folder.COMPARISON),
        *(name.format(stage) for name in _OF_A_STAGE for stage in settings.stages),
        *(f"{name.format(side)}.jsonl" for name in _OF_A_SIDE for side in sides),
        *(f"predictions/official/{side}.gold.jsonl" for side in sides),
        *("tagged/train.jsonl", run_folder.SEEN, *_OF_THE_PARSER),
        *(run_folder.TRAINING_PAIRS, "review/tables/pairs.jsonl"),
    ]


def _progress(folder: RunFolder, stages: Iterable[str]) -> list[str]:
    return [
        f"{place.format(stage)}/{path.name}"
        for stage in stages
        for place, pattern in _PROGRESS.items()
        for path in folder.files(place.format(stage))
        if re.fullmatch(pattern, path.name)
    ]


def _files(folder: RunFolder, settings: Settings, sides: Collection[str]) -> list[str]:
    """Returns all that a run writes. config.json marks the others as a run's, so it is last."""
    model = (*MODEL_COPY, *run_folder.FROZEN_COPY) if settings.parser.pretrained else ()
    learned = *model, run_folder.PREPROCESSOR, run_folder.RANKER, VOCABULARIES
    final = []
    if settings.data.refit:
        names = _files(
            RunFolder(folder.path / FINAL), settings.with_values({"data.refit": False}), ()
        )
        final = [f"{FINAL}/{name}" for name in names]
    return [*_results(settings, sides), *final, *_progress(folder, _STAGES), *learned, CONFIG]


def _clear_partial_files(folder: RunFolder, names: Iterable[str]) -> None:
    """Removes what killed writes have left beside these files."""
    for place in {"checkpoints", *map(os.path.dirname, names)}:
        for path in filter(paths.is_partial, folder.files(place)):
            paths.remove(path)


def _clear(folder: RunFolder, names: Iterable[str], *, follow_links: bool = True) -> None:
    """Removes files, and the folders that they leave empty. A link that is not followed goes."""
    for name in filter(folder.has, names):
        parents = [pathlib.Path(folder.path, part) for part in pathlib.Path(name).parents[:-1]]
        links = [] if follow_links else [path for path in parents if path.is_symlink()]
        paths.remove(paths.parse(links[-1]) if links else folder.path / name)
        with contextlib.suppress(OSError):
            for path in [] if links else parents:
                path.rmdir()
