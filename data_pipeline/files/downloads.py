"""Finds or downloads the pinned files of a corpus, and checks them."""

import dataclasses
import hashlib
import http.client
import logging
import os
import pathlib
import tarfile
import urllib.request
from collections.abc import Sequence

import platformdirs

from data_pipeline.errors import InputError
from data_pipeline.files import paths

GITHUB = "https://raw.githubusercontent.com"
UNIMER = f"{GITHUB}/JasperGuo/Unimer/b61e8ed68fdbd934c195fa968445540bfa897f2f/data"
TEXT2SQL = f"{GITHUB}/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data"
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


@dataclasses.dataclass(frozen=True)
class Archive(Source):
    """A tar file, of which only `members` are needed.

    `SEMTAG_DATA` may hold them unpacked, in the archive's own folder. No checksum applies then.
    """

    members: tuple[str, ...]


def cache_folder() -> pathlib.Path:
    """Returns the folder for downloads, prepared datasets and compiled programs."""
    folder = os.environ.get("SEMTAG_CACHE") or platformdirs.user_cache_dir("semtag")
    if paths.is_remote(folder):
        raise InputError(f"SEMTAG_CACHE must be a local folder, not {folder}")
    return paths.local(folder).absolute()


def fetch(sources: Sequence[Source]) -> list[pathlib.Path]:
    """Returns each file's path, looking in `SEMTAG_DATA`, then the cache, then downloading.

    An archive gives the paths of its members.
    """
    found = {source: _find_files(source) for source in sources}
    missing = [source for source, files in found.items() if not files]
    try:
        return [file for s in sources for file in found[s] or _files(s, _download(s))]
    except (OSError, http.client.HTTPException) as error:
        listing = "".join(f"\n  {source.path}  from {source.url}" for source in missing)
        raise InputError(
            f"could not download the corpus ({error}). Try again, or put these files in a folder "
            f"and name it in SEMTAG_DATA:{listing}\nThe synthetic demo (--config=demo) needs none."
        ) from error


def _downloaded(source: Source) -> pathlib.Path:
    return cache_folder() / "downloads" / source.path


def _find_files(source: Source) -> list[pathlib.Path]:
    if isinstance(source, Archive) and (members := _find_members(source)):
        return members
    path = _find(source)
    return _files(source, path) if path else []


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


def _files(source: Source, path: pathlib.Path) -> list[pathlib.Path]:
    return _unpack(source, path) if isinstance(source, Archive) else [path]


def _unpacked(archive: Archive) -> dict[str, pathlib.Path]:
    """Returns where each member goes. No name that the archive itself holds becomes a path."""
    folder = _downloaded(archive).parent / archive.sha256[:12]
    return {member: folder / pathlib.PurePosixPath(member).name for member in archive.members}


def _find_members(archive: Archive) -> list[pathlib.Path]:
    cached = list(_unpacked(archive).values())
    if folder := os.environ.get("SEMTAG_DATA"):
        packed = paths.parse(folder) / archive.path
        given = [packed.parent / path.name for path in cached]
        absent = [path.name for path in given if not path.exists()]
        if not absent:
            return [paths.local(path) for path in given]
        if len(absent) < len(given):  # Ignoring the others would hide that they are not used.
            raise InputError(
                f"{packed.parent} lacks {', '.join(absent)}. Add what is missing from "
                f"{archive.url}, or remove the other unpacked files."
            )
    return cached if all(path.exists() for path in cached) else []


def _unpack(archive: Archive, path: pathlib.Path) -> list[pathlib.Path]:
    logger.info("Unpacking %s", path)
    wanted = _unpacked(archive)
    with tarfile.open(path, "r|*") as tar:
        for member in tar:
            name = member.name.removeprefix("./")
            if name in wanted and member.isfile() and (file := tar.extractfile(member)):
                paths.write_atomically(wanted.pop(name), file.read())
    if wanted:
        raise InputError(
            f"{path} lacks {', '.join(wanted)}. Put the files beside {archive.path} in SEMTAG_DATA."
        )
    return list(_unpacked(archive).values())
