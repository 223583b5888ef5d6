"""What every way of running meanings provides."""

import abc
from collections.abc import Mapping, Sequence

from data_pipeline.files import Example


class Executor(abc.ABC):
    """Runs meanings, and changes nothing. Threads may share one."""

    @abc.abstractmethod
    def compare(self, prediction: str, example: Example) -> bool | None:
        """Returns whether the prediction gives the gold answer, or None if the gold fails."""

    def schema(self) -> Mapping[str, Sequence[str]]:
        """Returns the columns of each SQL table, if queries can be checked against them."""
        return {}
