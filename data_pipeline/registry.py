"""Formalisms, corpora and families by name. docs/extending.md shows how others add theirs."""

import functools
import importlib.metadata
from collections.abc import Iterable
from typing import Any, TypeVar

from data_pipeline.errors import InputError

T = TypeVar("T", bound=Any)


class Registry(dict[str, T]):
    """Things of one `kind`, each under its own `name`."""

    def __init__(self, kind: str, members: Iterable[T]) -> None:
        super().__init__((member.name, member) for member in members)
        self._kind = kind

    def add(self, member: T) -> T:
        """Returns its argument, so that it can decorate a class."""
        self[member.name] = member
        return member

    def with_plugins(self) -> dict[str, T]:
        """Returns the members, once the installed packages have added theirs."""
        _import_plugins()
        return dict(self)

    def __missing__(self, name: str) -> T:
        if name not in self.with_plugins():
            raise InputError(
                f"there is no {self._kind} {name!r}, only {', '.join(self)}. If it is your own, "
                "install its package, or name the file that adds it in --plugin."
            )
        return self[name]


@functools.cache
def _import_plugins() -> None:
    for plugin in importlib.metadata.entry_points(group="semtag_jax"):
        try:
            importlib.import_module(plugin.module)
        except Exception as error:
            raise InputError(f"the plugin {plugin.module} fails with {error!r}") from error
