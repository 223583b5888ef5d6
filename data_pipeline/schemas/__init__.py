"""What a meaning may say: the tables and columns of a database, or the calls of some tools."""

from data_pipeline.schemas.arguments import Argument
from data_pipeline.schemas.database import Schema
from data_pipeline.schemas.tools import Tool, Tools
