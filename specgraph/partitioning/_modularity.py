"""Refine communities for modularity, under the strict group guarantee and sizes."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from specgraph._inputs import Nodes
from specgraph._partitioner import Request, Slacks, solve
from specgraph._types import Csr, Ints
from specgraph.errors import Infeasible


def refine_modularity(
    adjacency: Csr,
    labels: Ints,
    group_codes: Sequence[Ints],
    slacks: tuple[Fraction, ...],
    size_range: tuple[int, int],
    resolution: float,
    effort: float,
    rng: np.random.Generator,
) -> Ints | None:
    """Return feasible labels with as many communities as `labels`, or None."""
    k = int(labels.max()) + 1
    request = Request(
        adjacency,
        Nodes(range(len(labels))),
        k,
        "modularity",
        np.full(k, size_range[0]),
        np.full(k, min(size_range[1], len(labels))),
        effort,
        group_codes,
        [Slacks(slacks, Fraction(1))],
        initial_labels=labels,
        allows_rounding=False,
        resolution=resolution,
    )
    try:
        [outcome] = solve(request, rng)
    except Infeasible:
        return None
    return outcome.labels if outcome.is_feasible else None
