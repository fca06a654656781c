"""Modularity, on arrays."""

from specgraph._arrays.cuts import (
    compute_cluster_cuts,
    compute_node_masses,
    sum_by_label,
)
from specgraph._types import Csr, Floats, Ints


def compute_modularity(cuts: Floats, volumes: Floats, resolution: float = 1) -> float:
    """Return the modularity of clusters with these cuts and volumes; 0 if no edges."""
    total_volume = volumes.sum()
    if not total_volume:
        return 0.0
    expected_fraction = ((volumes / total_volume) ** 2).sum()
    return float(1 - cuts.sum() / total_volume - resolution * expected_fraction)


def compute_label_modularity(adjacency: Csr, labels: Ints, resolution: float) -> float:
    """Return the modularity of consecutive `labels`."""
    k = int(labels.max(initial=-1)) + 1
    volumes = sum_by_label(labels, compute_node_masses(adjacency, "normalized"), k)
    cuts = compute_cluster_cuts(adjacency, labels, k)
    return compute_modularity(cuts, volumes, resolution)
