"""Whether a folder's run may go on, and what a new or longer run clears."""

import contextlib
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from etils import epath

from data_pipeline import InputError
from data_pipeline.files import locks, paths
from semtag_jax import run_folder
from semtag_jax.config import Settings
from semtag_jax.run_folder import CONFIG, PRETRAINED, RunFolder

_PAGES = run_folder.REPORT, run_folder.COMPARISON
_RESULTS = (
    run_folder.METRICS,
    run_folder.RECORD,
    *_PAGES,
    "weights",
    "history",
    "tagged",
    "predictions",
)
_LEARNED = run_folder.PREPROCESSOR, run_folder.VOCABULARIES, run_folder.GUIDE
# All that a run writes. config.json marks the others as a run's, so it is cleared last.
_OWNED = *_RESULTS, "checkpoints", "tensorboard", PRETRAINED, *_LEARNED, CONFIG
_STAGES = ("tagger", "parser", "finetune")
_MAY_RISE = tuple(f"{stage}.steps" for stage in _STAGES)
_TAGGER_KEYS = ("seed", "data.", "tagger.", "device.", "parser.family")
# These cannot alter a result. Files may move, because the data's fingerprint covers their content.
_INCONSEQUENTIAL = {
    *("name", "presets", "data.loader", "checkpoint.every", "checkpoint.keep"),
    *("data.path", "data.train", "data.dev", "data.test"),
    *("data.lexicon", "data.database", "data.facts"),
    *("device.updates_per_dispatch", "device.require_accelerator", "device.profile"),
}


def consequential(settings: Settings) -> dict[str, Any]:
    """Returns the values that can alter a run, by dotted key."""
    return {key: value for key, value in settings.flat().items() if key not in _INCONSEQUENTIAL}


def differences(saved: Settings, settings: Settings) -> dict[str, tuple[Any, Any]]:
    """Returns (saved value, new value) for each key that is set otherwise and can alter a run."""
    old, new = saved.flat(), consequential(settings)
    return {key: (old[key], new[key]) for key in new if new[key] not in (None, old[key])}


@contextlib.contextmanager
def claimed(folder: RunFolder) -> Iterator[None]:
    """Refuses any other job this folder. A bucket has no locks, so there it does nothing."""
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{folder.path} is a file. Give --workdir a folder.")
    with contextlib.nullcontext() if paths.is_remote(folder.path) else locks.held(folder.path):
        yield


def earlier(folder: RunFolder, *, overwrite: bool) -> Settings | None:
    """Returns the settings of the run to resume, or None for a new run."""
    if folder.has(CONFIG):
        settings = folder.settings()
        return None if overwrite else settings
    for name in filter(folder.has, _OWNED):
        raise InputError(f"{folder.path} has a {name} that no run wrote. Use another --workdir.")
    return None


def check(folder: RunFolder, settings: Settings, fingerprint: str | None = None) -> None:
    """Refuses to resume if the folder's run has other settings or other data."""
    saved = folder.settings()
    refused = {
        key: (old, new)
        for key, (old, new) in differences(saved, settings).items()
        if not key.startswith("decode.") and not (key in _MAY_RISE and new > old)
    }
    changes = [f"{key} is {old!r} there and {new!r} here" for key, (old, new) in refused.items()]
    if fingerprint not in (None, folder.fingerprint()):
        changes.append("the data has changed")
    if changes:
        remedy = "set " + shlex.join(f"--config.{key}={old}" for key, (old, _) in refused.items())
        if saved.presets != settings.presets:
            remedy = f"name its presets, as in --config={settings.name}:{','.join(saved.presets)}"
        raise InputError(
            f"{folder.path} holds another run: {'; '.join(changes)}. "
            "Use another --workdir, or --overwrite to replace that run."
            + (f" To resume it, {remedy}" if refused else "")
        )


def begin(folder: RunFolder, settings: Settings, fingerprint: str, *, resume: bool) -> None:
    """Clears what this run outdates, and records its settings."""
    if resume:
        raised = differences(folder.settings(), settings).keys() & _MAY_RISE
        if raised:  # Or an interruption would leave new weights beside old scores.
            _clear(folder.path / name for name in _RESULTS)
        for place, stage in enumerate(_STAGES, start=1):
            if f"{stage}.steps" in raised and folder.checkpoints(stage).exists():
                later = _STAGES[place:]
                _clear([*map(folder.checkpoints, later), *map(folder.events, later)])
    else:
        model = paths.parse(settings.parser.pretrained)
        if model.exists() and model.resolve() == (folder.path / PRETRAINED).resolve():
            raise InputError(f"--overwrite would clear {model}. Name a copy of it, or the hub's.")
        _clear(folder.path / name for name in _OWNED)
    files = (path for name in ("", "checkpoints", *_RESULTS) for path in folder.files(name))
    _clear(filter(paths.is_partial, files))
    folder.write_header(settings, fingerprint)


def copy_tagger(source: RunFolder, target: RunFolder) -> None:
    """Copies a run's tagger checkpoints, if the other run would compute the same ones."""
    same_data = source.fingerprint() == target.fingerprint()
    changed = differences(source.settings(), target.settings())
    theirs, ours = source.checkpoints("tagger"), target.checkpoints("tagger")
    same_settings = not any(key.startswith(_TAGGER_KEYS) for key in changed)
    if same_data and same_settings and theirs.exists() and not ours.exists():
        paths.copy_atomically(theirs.iterdir(), ours)


def _clear(outdated: Iterable[epath.Path]) -> None:
    for path in outdated:
        paths.remove(path)
