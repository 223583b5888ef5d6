"""What is known of a question besides its words."""

import dataclasses
import datetime

from data_pipeline.entities.current_names import CurrentNames


@dataclasses.dataclass(frozen=True)
class Situation:
    """When a question was said, and which names existed then.

    Attributes:
        now: The time, with a zone or without. Only a training pair may lack one.
        names: The `values` that the application gave. A training pair has none.
    """

    now: datetime.datetime | None = None
    names: CurrentNames = dataclasses.field(default_factory=lambda: CurrentNames({}), hash=False)
