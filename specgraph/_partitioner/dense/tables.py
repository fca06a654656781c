"""A small level and the bounds of one or more problems on it, as dense arrays."""

import numpy as np

from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.constraints.table import OFFSET, SLOPE, UNBOUNDED
from specgraph._partitioner.problem import Problem
from specgraph._types import Floats, Ints


class Tables:
    """What evaluation needs. Values by node are columns, to broadcast over clusters.

    The `problems` differ only in their bounds and `max_gap`; `problem` is the first.
    """

    def __init__(self, problems: list[Problem], level: Level) -> None:
        self.problems, self.problem, self.level = problems, problems[0], level
        graph = level.graph
        self.weights: Floats = graph.adjacency().toarray().astype(np.float64)
        self.degrees = self.weights.sum(axis=1, keepdims=True)
        self.masses, self.sizes = graph.mass[:, None], 1.0 * graph.size[:, None]
        self.terms, self.constants = _expand_bounds(problems, level)
        # Nodes are of one class if no bound distinguishes them.
        numbers: dict[bytes, int] = {}
        self.node_classes: Ints = np.array(
            [numbers.setdefault(x.tobytes(), len(numbers)) for x in self.terms.T]
        )
        examples = np.unique(self.node_classes, return_index=True)[1]
        self.class_sizes = self.sizes[examples]
        # By form, a class that joins a cluster or leaves it, limit and problem.
        joining = self.terms[..., examples].transpose(0, 3, 2, 1)
        self.class_terms = np.concatenate([joining, -joining], axis=1)
        if level.represented is not None:
            self.represented: Floats = 1.0 * level.represented.toarray()
            self.representative_counts = self.represented.sum(axis=0)[:, None]
            # Row i has how many of i's representatives each node holds beyond its
            # share of them, times n.
            n = len(self.representative_counts)
            self.surplus = (
                n * self.represented.T - self.representative_counts * graph.size
            )
            self.max_gaps = np.array([[x.max_gap] for x in problems])
            self.gap_scale = n / (2 * max(self.representative_counts.sum(), 1))


def _expand_bounds(problems: list[Problem], level: Level) -> tuple[Floats, Floats]:
    """Write each limit as a sum over a cluster's nodes that must not be positive.

    Return the terms by form, problem, limit and node, and the constants.
    """
    amounts, signs = level.resources.toarray().T, np.array([-1.0, 1.0])[:, None]
    form_count = 3 if any(x.table.is_rounded.any() for x in problems) else 1
    shape = form_count, len(problems), 2 * max(len(x.table.rows) for x in problems)
    terms, constants = np.zeros((*shape, level.graph.n)), np.zeros((*shape, 1))
    for index, table in enumerate(x.table for x in problems):
        # By form, bound, side, node and term.
        coefficients = table.coefficients[table.rows, :form_count, :, None].swapaxes(
            0, 1
        )
        limits = coefficients[..., SLOPE] * amounts[table.references, None]
        excess = signs * (amounts[table.resources, None] - limits)
        count = 2 * len(table.rows)
        terms[:, index, :count] = excess.reshape(form_count, count, -1)
        constants[:, index, :count] = (-signs * coefficients[..., OFFSET]).reshape(
            form_count, count, 1
        )
    is_used = (constants > -UNBOUNDED).any(axis=(0, 1, 3))
    return np.ascontiguousarray(terms[:, :, is_used]), constants[:, :, is_used]
