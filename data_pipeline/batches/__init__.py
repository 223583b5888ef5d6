"""Examples to arrays: preprocessing, vocabularies, buckets and the batch plan."""
