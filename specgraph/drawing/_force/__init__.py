"""A force-directed layout that depends on the graph alone. See `model`."""

from specgraph.drawing._force.solve import compute_positions

__all__ = ["compute_positions"]
