"""The quantities that nodes bring to a cluster, and that linear bounds limit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from specgraph._arrays.requirements import ValueLimits
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._types import Csr, Floats, Ints

SIZE = 0  # The resource of which every node has 1.


class Resources(NamedTuple):
    """The amounts by node and resource, and the resource that counts each thing."""

    amounts: Csr
    major: int  # The nodes in major components.
    labeled: Ints  # For each attribute, the nodes that have a group.
    groups: Ints
    values: Ints  # For each of the `ValueLimits`.


def build_resources(counts: CountBounds, limits: Sequence[ValueLimits]) -> Resources:
    """Return every node's sparse vector of resources."""
    n, groups = counts.n, counts.groups
    columns: list[tuple[Any, Any]] = [(SIZE, 1.0)]
    resource_count = 1

    def add_resources(amounts: Any, offsets: Any = 0, count: int = 1) -> int:
        nonlocal resource_count
        columns.append((resource_count + offsets, amounts))
        resource_count += count
        return resource_count - count

    major = SIZE if counts.is_major.all() else add_resources(counts.is_major)
    labeled, first_groups = [], []
    for codes, total in zip(groups.codes, groups.labeled_counts, strict=True):
        has_group = codes >= 0
        labeled.append(SIZE if total == n else add_resources(has_group))
        first_groups.append(add_resources(has_group, codes, int(codes.max()) + 1))
    values = [add_resources(normalize_values(x, x.values)) for x in limits]
    indices = np.empty((n, len(columns)), np.int32)
    data = np.empty((n, len(columns)))
    for index, column in enumerate(columns):
        indices[:, index], data[:, index] = column
    indptr = np.arange(0, data.size + 1, len(columns), dtype=np.int32)
    arrays = data.ravel(), indices.ravel(), indptr
    amounts = sparse.csr_array(arrays, shape=(n, resource_count))
    amounts.eliminate_zeros()
    attributes = groups.attributes
    ranks = np.arange(len(attributes)) - np.searchsorted(attributes, attributes)
    return Resources(
        amounts,
        major,
        np.array(labeled, np.intp),
        np.array(first_groups, np.intp)[attributes] + ranks,
        np.array(values, np.intp),
    )


def normalize_values(limits: ValueLimits, numbers: Floats) -> Floats:
    """Convert `numbers` to units in which a node's value is typically 1.

    A violation of any bound is then measured in nodes. Means are also centered.
    """
    peak = float(np.abs(limits.values).max()) or 1.0
    values = limits.values / peak
    center = values.mean() if limits.is_mean else 0.0
    scale = np.abs(values - center).mean()
    with np.errstate(over="ignore"):
        return np.asarray((numbers / peak - center) / (scale if scale > 1e-14 else 1.0))
