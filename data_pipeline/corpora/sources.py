"""Finds or downloads the pinned files of a corpus, and checks them."""

import dataclasses
import hashlib
import http.client
import logging
import os
import pathlib
import tempfile
import urllib.request
from collections.abc import Sequence

import platformdirs

from data_pipeline.errors import InputError

GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 5

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Source:
    """A file: its path below `SEMTAG_DATA`, its pinned address and its SHA-256."""

    path: str
    url: str
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def cache_folder() -> pathlib.Path:
    """Returns the folder for downloads, prepared datasets and compiled programs."""
    folder = os.environ.get("SEMTAG_CACHE") or platformdirs.user_cache_dir("semtag")
    return pathlib.Path(folder).expanduser().absolute()


def fetch(sources: Sequence[Source]) -> list[pathlib.Path]:
    """Returns each file's path, looking in `SEMTAG_DATA`, then the cache, then downloading."""
    found = {source: _find(source) for source in sources}
    missing = [source for source, path in found.items() if path is None]
    try:
        return [found[source] or _download(source) for source in sources]
    except (OSError, http.client.HTTPException) as error:
        listing = "".join(f"\n  {source.path}  from {source.url}" for source in missing)
        raise InputError(
            f"could not download the corpus ({error}). Try again, or put these files in a folder "
            f"and name it in SEMTAG_DATA:{listing}\nThe synthetic demo (--config=demo) needs none."
        ) from error


def _downloaded(source: Source) -> pathlib.Path:
    return cache_folder() / "downloads" / source.path


def _find(source: Source) -> pathlib.Path | None:
    candidates = [_downloaded(source)]
    if folder := os.environ.get("SEMTAG_DATA"):
        candidates.insert(0, pathlib.Path(folder).expanduser() / source.path)
    path = next((path for path in candidates if path.is_file()), None)
    if path and not source.matches(path.read_bytes()):
        raise InputError(
            f"{path} is corrupt: its SHA-256 is not {source.sha256}. "
            f"Delete it, or replace it with {source.url}"
        )
    return path


def _download(source: Source) -> pathlib.Path:
    logger.info("Downloading %s", source.url)
    with urllib.request.urlopen(source.url, timeout=TIMEOUT_SECONDS) as response:
        content = response.read()
    if not source.matches(content):
        raise OSError(f"{source.url} does not have the pinned SHA-256")
    path = _downloaded(source)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Jobs may share the cache, so none must ever see half a file.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = pathlib.Path(scratch) / path.name
        partial.write_bytes(content)
        partial.replace(path)
    return path
