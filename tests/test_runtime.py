import jax
import pytest
from jax._src.lru_cache import LRUCache

from semtag_jax import runtime


@pytest.mark.parametrize("named", [True, False])
def test_the_cache_keeps_every_program_even_if_the_group_has_no_name(tmp_path, monkeypatch, named):
    class Config(dict):
        jax_compilation_cache_dir = None
        update = dict.__setitem__

    if not named:
        monkeypatch.setattr(pytest.importorskip("grp"), "getgrgid", {}.__getitem__)
    monkeypatch.setenv("SEMTAG_CACHE", str(tmp_path))
    monkeypatch.setattr(jax, "config", config := Config())
    runtime.cache_compiled_programs()
    limit = config["jax_compilation_cache_max_size"]
    cache = LRUCache(config["jax_compilation_cache_dir"], max_size=limit)
    for key in "ab":
        cache.put(key, b"program")
    assert [cache.get(key) for key in "ab"] == [b"program"] * 2
    assert (limit > 0) == named
