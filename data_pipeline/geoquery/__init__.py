"""Runs GeoQuery's Prolog queries on its fact base."""

from data_pipeline.geoquery.executor import GeoQueryExecutor
from data_pipeline.geoquery.facts import entries

__all__ = ["GeoQueryExecutor", "entries"]
