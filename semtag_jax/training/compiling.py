"""Spends less time waiting for XLA's compiler on a CPU."""

from typing import Any

import jax


def hasty(level: int) -> dict[str, Any]:
    """Returns compiler options for a program that runs too seldom to repay all optimisation.

    At level 1 an update compiles in about half the time, and may be a fifth slower. Level 0
    compiles faster still, and suits a program that runs once.
    """
    if jax.default_backend() != "cpu" or jax.config.read("jax_disable_most_optimizations"):
        return {}
    options: dict[str, Any] = {"xla_backend_optimization_level": level}
    if jax.__version_info__ < (0, 11):  # A later XLA may have dropped this, and would refuse it.
        options["xla_cpu_use_fusion_emitters"] = False
    return options
