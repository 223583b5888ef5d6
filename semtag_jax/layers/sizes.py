"""The sizes that batches are padded to. Each is one more program to compile, so they are few."""

from data_pipeline.entities import MAX_WORDS

# A question is padded to the next of these numbers of words.
WIDTHS = (16, 48, 160, MAX_WORDS)
BATCH_SIZE = 32
# Up to so many examples go through a model one by one, and more in full batches.
SMALL_BATCH = 4
# Examples that need a greater width than this go one by one.
WIDEST_BATCH = 160
# The lengths at which a beam drops the hypotheses that are behind, and a cache grows.
LENGTH_CHECKS = (128, 512)
