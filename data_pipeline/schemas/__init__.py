"""What a meaning may say: the tables and columns of a database."""

from data_pipeline.schemas.database import Schema
