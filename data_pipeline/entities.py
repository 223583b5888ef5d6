"""The public names of entity linking, as docs/entities.md describes them."""

from data_pipeline.linking import *  # noqa: F403
