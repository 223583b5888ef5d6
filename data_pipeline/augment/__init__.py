"""Ways to make new training pairs from the real ones."""
