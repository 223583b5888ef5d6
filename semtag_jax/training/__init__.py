"""One training loop, and the tasks that it serves."""

from semtag_jax.training.task import Task
