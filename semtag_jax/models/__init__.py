"""Flax Linen modules. They do no I/O and know no config or corpus."""
