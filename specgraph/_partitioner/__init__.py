"""The constrained partitioner, on arrays. `solve` and `phases` list its steps."""

from specgraph._partitioner.request import Outcome, Request, Slacks
from specgraph._partitioner.solve import solve

__all__ = ["Outcome", "Request", "Slacks", "solve"]
