"""Bounds time by counting steps, so that no result depends on the speed of the machine."""

import dataclasses


class OutOfWorkError(Exception):
    """The steps are used up."""


@dataclasses.dataclass
class Work:
    """The steps that are left. One takes about a microsecond."""

    left: float

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfWorkError
