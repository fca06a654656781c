"""Bounds on the weights of clusters, and of blocks that will be split into clusters."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.edge_cut import parameters
from specgraph._types import Floats, Ints


class WeightBounds(NamedTuple):
    """The lower bound, target and upper bound on the weight of each cluster."""

    lower: Floats
    target: Floats
    upper: Floats

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.target)

    def merge(self, offsets: Ints) -> WeightBounds:
        """Return the bounds of the blocks ``offsets[i]:offsets[i + 1]`` of clusters.

        A block of several clusters gets only part of their slack, which leaves the rest
        to its later splits.
        """
        if len(offsets) > self.k:
            return self
        lower, target, upper = (np.add.reduceat(each, offsets[:-1]) for each in self)
        reserve = parameters.RESERVED_SLACK * (offsets[1:] - offsets[:-1] > 1)
        lower += reserve * (target - lower)
        upper += reserve * (target - upper)
        return WeightBounds(lower, target, upper)

    def relax(self, share: float) -> WeightBounds:
        """Return bounds at least `share` of the total weight away from the targets."""
        lower, target, upper = self
        tolerance = share * target.sum()
        return WeightBounds(
            np.minimum(lower, target - tolerance),
            target,
            np.maximum(upper, target + tolerance),
        )


def build_bounds(
    node_weights: Floats, max_weights: Floats | Ints, min_weights: Floats | Ints | None
) -> WeightBounds:
    """Return bounds whose targets add up to the total of `node_weights`.

    Bounds that cannot hold that total are widened until they do.
    """
    total = float(node_weights.sum())
    upper = np.minimum(max_weights, total, dtype=np.float64)
    lower = np.zeros(len(upper))
    if min_weights is not None:
        lower = np.clip(min_weights, 0.0, upper)
    if (node_weights == np.floor(node_weights)).all():
        # A fractional bound would leave capacity that attracts nodes but fits none.
        lower, upper = np.minimum(np.ceil(lower), np.floor(upper)), np.floor(upper)
    if upper.sum() < total:
        upper += (total - upper.sum()) / len(upper)
    if lower.sum() > total:
        lower *= total / lower.sum()
    span = upper.sum() - lower.sum()
    share = (total - lower.sum()) / span if span > 0 else 0.0
    return WeightBounds(lower, lower + share * (upper - lower), upper)
