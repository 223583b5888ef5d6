"""Finds or downloads the pinned files of a corpus, and checks them."""

import dataclasses
import hashlib
import http.client
import logging
import os
import pathlib
import urllib.request
from collections.abc import Sequence

import platformdirs

from data_pipeline import paths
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
    if paths.is_remote(folder):
        raise InputError(f"SEMTAG_CACHE must be a local folder, not {folder}")
    return paths.local(folder).absolute()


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
    candidates = [paths.parse(_downloaded(source))]
    if folder := os.environ.get("SEMTAG_DATA"):
        candidates.insert(0, paths.parse(folder) / source.path)
    path = next((paths.local(path) for path in candidates if path.exists()), None)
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
    paths.write_atomically(_downloaded(source), content)
    return _downloaded(source)
