"""Examples to arrays: preprocessing, vocabularies, buckets and the batch plan."""

from data_pipeline.batches.buckets import Arrays, BatchPlan, make_buckets, stack
from data_pipeline.batches.encoding import Instance, Tags, Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.batches.vocabulary import END, PAD, RESERVED, UNKNOWN, Vocabulary
