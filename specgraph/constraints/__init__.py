"""The constraints that a partition can be required to satisfy, and their checker."""

from specgraph.constraints.values import (
    CannotLink,
    Connected,
    Constraint,
    FixedNodes,
    MeanBounds,
    MinNeighbors,
    MustLink,
    SumBounds,
)

__all__ = [
    "CannotLink",
    "Connected",
    "Constraint",
    "FixedNodes",
    "MeanBounds",
    "MinNeighbors",
    "MustLink",
    "SumBounds",
]
