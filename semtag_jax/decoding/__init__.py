"""Search for the best meanings."""
