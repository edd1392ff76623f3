"""Merges a fleet's recordings, from any store that fsspec reaches, on a Dask cluster."""

from ._merge import Report, merge
from ._tasks import RawRecordings

__all__ = ["RawRecordings", "Report", "merge"]
