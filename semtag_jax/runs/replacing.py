"""Replaces a folder's run only once the new one is whole. `current.py` is the readers' half."""

import contextlib
import functools
import json
import logging
from collections.abc import Iterator

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.runs import current, resuming
from semtag_jax.runs.folder import CONFIG, RunFolder
from semtag_jax.runs.start import RunRequest
from semtag_jax.training import hosts

# The settings of an overwrite as they were asked for, before the automatic ones were decided.
_ASKED = ".asked.json"

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def staged(request: RunRequest) -> Iterator[RunRequest]:
    """Yields the request to run. One that replaces a run is sent to a subfolder.

    The subfolder's run takes the old one's place when the block ends without an error. Otherwise
    it stays, and the same request without `overwrite` resumes it.
    """
    folder = RunFolder(request.workdir)
    replacement = current.replacement(folder)
    if hosts.is_first() and (folder.has(CONFIG) or current.is_moving(folder)):
        with resuming.claimed(folder):
            _tidy(folder)
            resuming.earlier(folder, overwrite=True)  # Refuses a config.json that is no run's.
            request = request._replace(load=functools.cache(request.load))
            if request.overwrite or _resumes(request, replacement):
                logger.info("%s keeps its parser until the new one is whole", folder.path)
                replacement.write(_ASKED, request.settings.flat())
                yield request._replace(workdir=replacement.path, replaces=folder)
                current.switch(folder)
                _tidy(folder)
                return
    yield request


def _resumes(request: RunRequest, replacement: RunFolder) -> bool:
    """Returns whether an overwrite was stopped, and this request has its very settings and data."""
    if not (replacement.has(CONFIG) and replacement.has(_ASKED)):
        return False
    # `resuming.check` would let an automatic key match whatever an abandoned experiment had set.
    if replacement.read(_ASKED) != json.loads(json.dumps(request.settings.flat())):
        return False
    digests = request.load(request.settings.data).digests()
    try:
        resuming.check(replacement, request.settings, digests)
    except InputError:
        return False
    return True


def _tidy(folder: RunFolder) -> None:
    """Finishes any move, and removes what is left of the subfolder. A kill may stop it anywhere."""
    replacement = current.replacement(folder)
    with paths.writing(folder.path):
        if current.is_moving(folder):
            resuming.copy_run(replacement, folder)
            current.switch(folder)
            paths.remove(replacement.path / CONFIG)
        if not replacement.has(CONFIG):
            paths.remove(replacement.path)
