"""Entity linking: typed markers stand in for names and numbers while a parser does its work."""

from data_pipeline.linking.anonymized import learn_marker_linker
from data_pipeline.linking.learning import learn_linker
from data_pipeline.linking.lexicon import Entry, read_database, read_lexicon
from data_pipeline.linking.linker import Linker, Reading
from data_pipeline.linking.markers import Marker
from data_pipeline.linking.utterances import MAX_WORDS, Preprocessed, Raw
from data_pipeline.linking.words import Words
