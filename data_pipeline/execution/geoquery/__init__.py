"""Runs GeoQuery's Prolog queries on its fact base."""

from data_pipeline.execution.geoquery.executor import GeoQueryExecutor
from data_pipeline.execution.geoquery.facts import entries
