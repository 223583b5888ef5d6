"""Settings for a whole process. The command line applies them; importing the package does not."""

import ctypes
import logging
import platform
import sys
import tempfile

from etils import epath

from data_pipeline.files import cache_folder

_CACHE_BYTES = 2**31
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def cache_compiled_programs() -> None:
    """Keeps compiled programs under `SEMTAG_CACHE`, unless JAX already has a place for them."""
    import jax

    if not jax.config.jax_compilation_cache_dir:  # type: ignore[attr-defined]
        folder, limit = cache_folder() / "programs", _CACHE_BYTES
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=folder) as entry:
                epath.Path(entry.name).stat()
        except (KeyError, OSError):  # JAX cannot measure an entry whose user or group has no name.
            folder, limit = folder.with_name("programs-unlimited"), -1
        jax.config.update("jax_compilation_cache_dir", str(folder))
        # With a limit, JAX also locks the cache, so that jobs cannot write one entry together.
        jax.config.update("jax_compilation_cache_max_size", limit)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)


def prepare_to_train() -> None:
    cache_compiled_programs()
    quieten_failed_saves()


def quieten_failed_saves() -> None:
    """A failed save is reported once. Orbax and TensorStore would add a traceback per array."""
    logging.getLogger("absl").addFilter(lambda record: not record.exc_info)

    def hook(unraisable: "sys.UnraisableHookArgs") -> None:
        if str(unraisable.exc_value) != "Event loop is closed":
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = hook


def keep_freed_memory() -> None:
    """Stops glibc from handing large blocks back to the system.

    On a CPU, XLA allocates an update's working memory anew each time, and would pay a page fault
    for every page of it.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        mallopt(_M_ARENA_MAX, 1)
