"""Tell a graph's major components from its small ones, such as isolates."""

import numpy as np

from specgraph._types import Bools, Ints

# A set of fewer nodes is never treated as a community.
MIN_COMMUNITY_SIZE = 4


def mark_major_nodes(components: Ints, share_count: int = 100) -> Bools:
    """Return a mask of the nodes that are not in small components.

    A small component is much smaller than the largest one, and has either fewer than
    `MIN_COMMUNITY_SIZE` nodes or less than ``1 / share_count`` of the graph's.
    """
    sizes = np.bincount(components)
    is_tiny = (sizes < MIN_COMMUNITY_SIZE) & (5 * sizes <= sizes.max())
    is_small = sizes * share_count < sizes[~is_tiny].sum()
    is_small &= 10 * sizes <= sizes.max()
    is_major: Bools = ~(is_tiny | is_small)[components]
    return is_major
