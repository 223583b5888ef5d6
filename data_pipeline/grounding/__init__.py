"""Checks that a meaning rests on its question's words, and leaves none out that matters."""

from data_pipeline.grounding.grounds import UNKNOWN_VALUE, Grounds
from data_pipeline.grounding.matching import Matching, Source
from data_pipeline.grounding.support import Support
