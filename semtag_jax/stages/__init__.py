"""The steps of `experiment`."""
