"""The paths that users give: on this machine, or in a gs:// bucket."""

import contextlib
import errno
import filecmp
import functools
import importlib.util
import os
import pathlib
import re
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from etils import epath

from data_pipeline import InputError

Name = str | os.PathLike[str]


def is_remote(name: Name) -> bool:
    return os.fspath(name).startswith("gs://")


def parse(name: Name) -> epath.Path:
    """Returns the path, with `~` expanded."""
    text = os.path.expanduser(name)  # noqa: PTH111, for pathlib would drop a slash of gs://.
    if is_remote(text):
        if not any(map(importlib.util.find_spec, ("gcsfs", "tensorflow"))):
            raise InputError(f"{name} is in a bucket. Install the `gcs` extra.")
    elif "://" in text:
        raise InputError(f"{name} is neither a local path nor one under gs://. Copy or mount it.")
    elif "://" in os.fspath(epath.Path(text)):
        # To epath, and so to Orbax and JAX, /gs/lab is gs://lab. Linux has another name for it.
        text = f"/proc/self/root{text}"
    return epath.Path(text)


def local(name: Name) -> pathlib.Path:
    """Returns a file or folder on this machine: the one named, or a temporary copy of it."""
    path = parse(name)
    return pathlib.Path(_fetch(path).name, path.name) if is_remote(path) else pathlib.Path(path)


def write_atomically(path: Name, content: str | bytes) -> None:
    """Leaves the old content or the new, even if the job is killed or others write there too."""
    write_together({path: content})


def write_together(contents: Mapping[Any, str | bytes]) -> None:
    """Writes files atomically, and names none of them until all are whole."""
    with contextlib.ExitStack() as stack:
        for path, content in contents.items():
            with stack.enter_context(_then_named(parse(path))).open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if not is_remote(path):  # Or losing the machine could leave an empty file.
                    file.flush()
                    os.fsync(file.fileno())


def copy_atomically(source: epath.Path, target: epath.Path, *, twin: Name | None = None) -> None:
    """Copies a file or a folder. The copy appears only when whole.

    If the file `twin` has the same content, the copy is a hard link to it, and takes no room.
    """
    with _then_named(target) as partial:
        if not (twin and _linked(source, twin, partial)):
            _copy(source, partial)


def _linked(source: Name, twin: Name, target: Name) -> bool:
    """Returns whether a link could be made. Buckets and some file systems have none."""
    with contextlib.suppress(OSError):
        if not any(map(is_remote, (source, twin))) and filecmp.cmp(source, twin, shallow=False):
            os.link(twin, target)
            return True
    return False


def is_partial(path: epath.Path) -> bool:
    """Returns whether a write that was killed left this behind."""
    return bool(re.fullmatch(r"\..+\.[0-9a-f]{32}\.partial", path.name))


@contextlib.contextmanager
def _then_named(path: epath.Path) -> Iterator[epath.Path]:
    partial = path.parent / f".{path.name}.{uuid.uuid4().hex}.partial"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            remove(partial)


@contextlib.contextmanager
def writing(path: Name) -> Iterator[None]:
    """Turns a failure to write into an error that names the path and the remedy."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Make room, and run the same command again" if full else "Use another folder"
        raise InputError(f"cannot write {path}: {error.strerror or error}. {remedy}.") from error


def _copy(source: epath.Path, target: epath.Path) -> None:
    """Copies a file or a whole folder."""
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for child in source.iterdir():
            _copy(child, target / child.name)
    else:
        source.copy(target, overwrite=True)


def remove(path: epath.Path) -> None:
    """Removes a file or a whole folder, if it exists. Of a link, only the link goes."""
    if not is_remote(path) and pathlib.Path(path).is_symlink():
        pathlib.Path(path).unlink()
    elif path.is_dir():
        path.rmtree()
    else:
        path.unlink(missing_ok=True)


@functools.cache
def _fetch(path: epath.Path) -> tempfile.TemporaryDirectory[str]:
    """The cache keeps the folder alive until the process ends."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    folder = tempfile.TemporaryDirectory(prefix="semtag-")
    _copy(path, epath.Path(folder.name, path.name))
    return folder
