"""Finds or downloads the pinned files of a corpus, and checks them."""

import dataclasses
import hashlib
import logging
import os
import pathlib
import tarfile
import tempfile
from collections.abc import Sequence

import platformdirs

from data_pipeline import InputError
from data_pipeline.files import paths

GITHUB = "https://raw.githubusercontent.com"
UNIMER = f"{GITHUB}/JasperGuo/Unimer/b61e8ed68fdbd934c195fa968445540bfa897f2f/data"
TEXT2SQL = f"{GITHUB}/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data"
TIMEOUT_SECONDS = 10
RETRIES = 2

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class SourceFile:
    """A file: its path below `SEMTAG_DATA`, its pinned address and its SHA-256."""

    path: str
    url: str
    sha256: str


@dataclasses.dataclass(frozen=True)
class Archive(SourceFile):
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


def fetch(sources: Sequence[SourceFile]) -> list[pathlib.Path]:
    """Returns each file's path, looking in `SEMTAG_DATA`, then the cache, then downloading.

    An archive gives the paths of its members.
    """
    try:
        # A corrupt file is reported before any other is downloaded.
        order = sorted(sources, key=lambda source: not _find(source))
        files = {s: _members(s) if isinstance(s, Archive) else [_checked(s)] for s in order}
    except OSError as error:
        listing = "".join(f"\n  {s.path}  from {s.url}" for s in sources if not _find(s))
        raise InputError(
            f"could not download the corpus ({error}). Try again, or put these files in a folder "
            f"and name it in SEMTAG_DATA:{listing}\nThe synthetic demo (--config=demo) needs none."
        ) from error
    return [file for source in sources for file in files[source]]


def _cached(source: SourceFile) -> pathlib.Path:
    return cache_folder() / "downloads" / source.path


def _find(source: SourceFile) -> pathlib.Path | None:
    folders = filter(None, (os.environ.get("SEMTAG_DATA"), str(cache_folder() / "downloads")))
    candidates = (paths.parse(folder) / source.path for folder in folders)
    return next((paths.local(path) for path in candidates if path.exists()), None)


def _checked(source: SourceFile) -> pathlib.Path:
    path = _find(source) or _download(source)
    if hashlib.sha256(path.read_bytes()).hexdigest() != source.sha256:
        raise InputError(
            f"{path} is corrupt: its SHA-256 is not {source.sha256}. "
            f"Delete it, or replace it with {source.url}"
        )
    return path


def _download(source: SourceFile) -> pathlib.Path:
    import pooch  # Slow to import, and seldom needed.

    logger.info("Downloading %s", source.url)
    pooch.get_logger().setLevel(logging.WARNING)
    name = _cached(source).name
    # Not straight into the cache, which others may share: only its owner can read pooch's file.
    with tempfile.TemporaryDirectory() as folder:
        registry = pooch.Pooch(folder, "", {name: source.sha256}, {name: source.url}, RETRIES)
        try:
            file = registry.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS))
        except ValueError as error:
            raise OSError(f"{source.url} does not have the pinned SHA-256") from error
        paths.write_atomically(_cached(source), pathlib.Path(file).read_bytes())
    return _cached(source)


def _members(archive: Archive) -> list[pathlib.Path]:
    names = [pathlib.PurePosixPath(member).name for member in archive.members]
    if data := os.environ.get("SEMTAG_DATA"):
        folder = (paths.parse(data) / archive.path).parent
        if not (absent := [name for name in names if not (folder / name).exists()]):
            return [paths.local(folder / name) for name in names]
        if absent != names:  # Ignoring the others would hide that they are not used.
            raise InputError(
                f"{folder} lacks {', '.join(absent)}. Add what is missing from {archive.url}, "
                "or remove the other unpacked files."
            )
    # No name that the archive itself holds becomes a path.
    files = [_cached(archive).parent / archive.sha256[:12] / name for name in names]
    if not all(file.exists() for file in files):
        _unpack(_checked(archive), dict(zip(archive.members, files, strict=True)))
    return files


def _unpack(path: pathlib.Path, wanted: dict[str, pathlib.Path]) -> None:
    logger.info("Unpacking %s", path)
    with tarfile.open(path, "r|*") as tar:
        for member in tar:
            name = member.name.removeprefix("./")
            if name in wanted and member.isfile() and (file := tar.extractfile(member)):
                paths.write_atomically(wanted.pop(name), file.read())
    if wanted:
        raise InputError(f"{path} lacks {', '.join(wanted)}. Put them in SEMTAG_DATA, unpacked.")
