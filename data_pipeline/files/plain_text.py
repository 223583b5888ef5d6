"""The one place where a user's bytes become text."""

import json
import logging
import os

from data_pipeline.errors import InputError
from data_pipeline.files import paths

_logger = logging.getLogger(__name__)

# The signatures of .xlsx and .ods (both zip archives) and of .xls.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text(path: str | os.PathLike[str]) -> str:
    """Returns the text of a UTF-8, UTF-16 or Windows-1252 file, with every line break as LF."""
    try:
        data = paths.local(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None
    if data.startswith(_WORKBOOKS):
        raise InputError(
            f"{path} is a workbook or an archive. Save the sheet as CSV UTF-8, or unpack the file."
        )
    text = _decode(data, str(path))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """Returns the lines of `read_text`, blank ones included, without their line breaks."""
    text = read_text(path)
    # `splitlines` would also break at form feeds and U+2028, which editors do not count.
    return text.removesuffix("\n").split("\n") if text else []


def _decode(data: bytes, name: str) -> str:
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # Reading a damaged UTF-8 file as Windows-1252 would garble its other accents.
        if encoding != "utf-8" or not data.decode(errors="ignore").isascii():
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name}, line {line}: the bytes are not {error.encoding.upper()} text. "
                "Save the file as plain text in UTF-8."
            ) from None
        text = data.decode("cp1252", errors="replace")
        if "\ufffd" in text or "\0" in text:
            raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.") from None
        _logger.warning("%s is not UTF-8, so it is read as Windows-1252.", name)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: a NUL byte is not text. Save it as plain UTF-8.")
    return text
