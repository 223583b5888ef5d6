"""The one place where a user's bytes become text."""

import logging
import re

from data_pipeline import InputError
from data_pipeline.files import paths

_logger = logging.getLogger(__name__)

# The first encoding that fits the bytes wins. Left to judge by a text's looks, the library
# refuses some short files, and reads others in sound UTF-8 as Windows-1252.
_FIRST_FIT: dict = {"steps": 1, "chunk_size": 1, "threshold": 99, "preemptive_behaviour": False}


def read_text(path: paths.Name) -> str:
    """Returns the text of a UTF-8, UTF-16 or Windows-1252 file, with every line break as LF."""
    from charset_normalizer import from_bytes  # Slow to import, and `predict` may read no file.

    try:
        data = paths.local(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], **_FIRST_FIT).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is not text in a known encoding, or holds a NUL byte. Save it as UTF-8. "
            "Save the sheet as CSV UTF-8 if it is a workbook, and unpack it if it is an archive."
        )
    if match.encoding == "cp1252":
        _logger.warning("%s is not UTF-8, so it is read as Windows-1252.", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_fence(text: str) -> str:
    """Removes the ``` around a text that was pasted from Markdown. Lines keep their numbers."""
    match = re.fullmatch(r"```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return match[1] if match else text


def read_lines(path: paths.Name) -> list[str]:
    """Returns the lines of `read_text`, blank ones included, without their line breaks."""
    text = read_text(path)
    # `splitlines` would also break at form feeds and U+2028, which editors do not count.
    return text.removesuffix("\n").split("\n") if text else []
