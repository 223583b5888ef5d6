"""Entity linking: typed markers stand in for names and numbers while a parser does its work."""

from data_pipeline.entities.anonymized import learn_marker_linker
from data_pipeline.entities.learning import learn_linker
from data_pipeline.entities.lexicon import Entry, read_database, read_lexicon
from data_pipeline.entities.linker import Linker, Reading
from data_pipeline.entities.markers import Marker
from data_pipeline.entities.situation import Situation
from data_pipeline.entities.utterances import MAX_WORDS, Preprocessed, Raw
