"""Notations for nested data: JSON, and calls as Python writes them."""

from data_pipeline.formalisms.structured.calls import Calls
from data_pipeline.formalisms.structured.json_data import Json
