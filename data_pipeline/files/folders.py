"""Which file holds which side."""

import logging
import pathlib
import re
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files import lines, paths, rasa, wikisql
from data_pipeline.files.plain_text import read_text

_logger = logging.getLogger(__name__)

_SIDES = {
    "train": ("train", "training"),
    "dev": ("dev", "development", "val", "valid", "validation"),
    "test": ("test", "testing"),
}


def locate(
    path: paths.Name = "",
    train: paths.Name = "",
    dev: paths.Name = "",
    test: Sequence[paths.Name] = (),
) -> dict[str, pathlib.Path]:
    """Returns the file of each side that has one, for `read_file`.

    `path` is one file, which is returned as "train", or a folder of files named after sides. The
    other arguments replace what the folder holds. Of several test files the first is the side
    "test", and the others are "test_<stem>".
    """
    named = {"train": [train], "dev": [dev], "test": test}
    files = {side: [_existing(name) for name in names if name] for side, names in named.items()}
    if path and (root := _existing(path)).is_dir():
        found = _search(root)
        files = {side: files[side] or found[side] for side in files}
    elif path and train:
        raise InputError("data.path and data.train both name a file. Set only one of them.")
    elif path:
        files["train"] = [root]

    if not files["train"]:
        cause = f"No data file in {path} has 'train' in its name" if path else "No data is named"
        raise InputError(f"{cause}. Set data.path or data.train to a file of pairs.")
    for side in ("train", "dev"):
        if len(files[side]) > 1:
            names = ", ".join(file.name for file in files[side])
            raise InputError(f"{path} has several {side} files: {names}. Name one in data.{side}.")

    sides = {side: found[0] for side, found in files.items() if found}
    for file in files["test"][1:]:
        side = "test_" + re.sub(r"^test[._-]", "", file.stem)
        while side in sides:
            side += "_"
        sides[side] = file
    return sides


def _existing(name: paths.Name) -> pathlib.Path:
    path = paths.local(name)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path, which starts at {path.cwd()}.")
    return path


def _search(folder: pathlib.Path) -> dict[str, list[pathlib.Path]]:
    found: dict[str, list[pathlib.Path]] = {side: [] for side in _SIDES}
    # Shorter names first, so that test.tsv comes before test-hard.tsv and hard_test.tsv.
    for file in sorted(folder.glob("*"), key=lambda file: (len(file.stem), file.name)):
        parallel = lines.parallel_files(file)
        is_partner = file != parallel[0] if parallel else file.name.endswith(wikisql.TABLES_SUFFIX)
        if is_partner or not file.is_file() or file.name.startswith((".", "~$")):
            continue
        words = re.findall(r"[a-z]+", file.name.lower())
        side = next((side for word in words for side in _SIDES if word in _SIDES[side]), None)
        suffix = file.suffix.lower()
        is_nlu = side and suffix in rasa.SUFFIXES and rasa.is_nlu(read_text(file))
        if side and (parallel or is_nlu or suffix in (*lines.PAIR_SUFFIXES, ".txt", "")):
            found[side].append(file)
        elif side:
            _logger.warning("%s is not read: it is not a text file of pairs.", file)
        elif parallel or suffix in lines.PAIR_SUFFIXES:
            _logger.warning("%s is read only if data.dev or data.test names it.", file)
    return found
