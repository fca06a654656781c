"""Sweep cuts."""

# Stored pickles name specgraph.sweep.SweepCut.
from specgraph.sweep.cuts import SweepCut

__all__ = ["SweepCut"]
