"""Keeps two jobs out of one local folder.

The lock is the operating system's, so it ends with its process, however that ends.
"""

import contextlib
import errno
import logging
from collections.abc import Iterator

import filelock

from data_pipeline import InputError
from data_pipeline.files import paths

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def held(name: paths.Name, *, wait: bool = False) -> Iterator[None]:
    """Locks a folder, making it if need be. A folder that was made and stays empty is removed.

    Args:
        name: The folder.
        wait: Whether to wait for another job that has it, and not raise `InputError`.
    """
    folder = paths.local(name)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = filelock.FileLock(folder / ".lock", blocking=wait, fallback_to_soft=False)
    with paths.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"another job is using {folder}. Wait for it to end, or use another --workdir."
            ) from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            logger.warning("%s cannot be locked, so nothing keeps a second job out of it", folder)
    try:
        yield
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            if created and [path.name for path in folder.iterdir()] in ([], [".lock"]):
                (folder / ".lock").unlink(missing_ok=True)
                for path in created:
                    path.rmdir()
