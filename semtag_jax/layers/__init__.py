"""Flax modules and JAX functions that several families use. They know no config or corpus."""
