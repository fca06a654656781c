"""Multilevel minimization of the edge cut under bounds on the cluster weights.

`solve` runs a small evolutionary search whose operators are the cycles of `multilevel`:
`coarsening`, `initial_partitioning` and `refinement`, which ends with rebalancing.
"""

from specgraph._partitioner.edge_cut.solve import partition_edge_cut, refine_edge_cut

__all__ = ["partition_edge_cut", "refine_edge_cut"]
