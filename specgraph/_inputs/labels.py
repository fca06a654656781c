"""Read partitions and groups, which give each node a label."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

import numpy as np

from specgraph._inputs.columns import factorize, is_missing
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.options import check_choice, check_limit
from specgraph._inputs.values import read_node_column
from specgraph._types import GraphLike, Ints, LabelsLike, Missing
from specgraph.errors import InvalidInput

_MAX_TABLE_ENTRIES = 2**26
# Fractional labels are a measurement, not categories, if there are more than the
# maximum, or more than the minimum and fewer than four nodes for each.
_MIN_MEASUREMENT_VALUES = 10
_MAX_FRACTIONAL_CATEGORIES = 1000
_MIN_NODES_PER_CATEGORY = 4


@dataclass(frozen=True)
class Labelling:
    """One label per node.

    Row i has the label ``names[codes[i]]``, or none where its code is -1. Every name
    is in use. `attribute` is the node attribute that held the labels, if one did.
    """

    codes: Ints
    names: list[Hashable]
    attribute: str | None = None

    @property
    def sizes(self) -> Ints:
        """The number of nodes with each label."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))

    def cross_tabulate(self, groups: Labelling) -> Ints:
        """Count the nodes with each of these labels, as rows, in each of `groups`."""
        k, h = len(self.names), len(groups.names)
        quantity = f"k={k} * group_count={h}"
        check_limit(quantity, k * h, _MAX_TABLE_ENTRIES, "Reduce either.")
        is_labeled = groups.codes >= 0
        entries = self.codes[is_labeled].astype(np.intp) * h + groups.codes[is_labeled]
        return np.bincount(entries, minlength=k * h).reshape(k, h)

    @property
    def is_measurement(self) -> bool:
        """Whether the labels are fractional numbers, with too many distinct values."""
        labeled_count = np.count_nonzero(self.codes >= 0)
        limit = min(labeled_count / _MIN_NODES_PER_CATEGORY, _MAX_FRACTIONAL_CATEGORIES)
        return len(self.names) > max(limit, _MIN_MEASUREMENT_VALUES) and any(
            isinstance(name, float | Decimal | Fraction) and name % 1
            for name in self.names
        )


def read_partition(
    G: GraphLike,
    nodes: Nodes,
    partition: LabelsLike,
    *,
    allow_partial: bool = False,
    sort_integers: bool = True,
    argument: str = "partition",
) -> Labelling:
    """Read the cluster of each node.

    Labels ``0..k-1`` keep their numbers, and a Partition also its `cluster_names`.
    Other integers are numbered in increasing order if `sort_integers`, and all other
    labels by first appearance. With `allow_partial`, a node without a label gets the
    code -1, and nodes that are not in `G` are ignored.
    """
    clusters = _read_labelling(G, nodes, partition, argument, allow_partial)
    if not allow_partial:
        _require_labels(clusters, nodes, "cluster", "Assign every node to one.")
    labels: list[Any] = clusters.names
    names = getattr(partition, "cluster_names", None)
    if not isinstance(partition, Mapping):
        names = None
    is_range = set(labels) == set(range(len(labels)))
    are_integers = all(type(label) is int for label in labels)
    if not (is_range or names is not None or (sort_integers and are_integers)):
        return clusters
    order = sorted(range(len(labels)), key=labels.__getitem__)
    codes = np.append(np.argsort(order), -1).astype(np.int32)[clusters.codes]
    # A pandas column of integers with a blank cell holds floats.
    labels = [int(x) if isinstance(x, float) else x for x in sorted(labels)]
    if names is not None:
        labels = [names[label] for label in labels]
    return Labelling(codes, labels, clusters.attribute)


def read_groups(
    G: GraphLike,
    nodes: Nodes,
    groups: LabelsLike | None,
    missing: Missing,
    *,
    optional: bool = False,
) -> list[Labelling]:
    """Read one labelling per attribute, its groups in order of first appearance."""
    check_choice("missing", missing, Missing)
    if groups is None and optional:
        return []
    sources: list[Any] = [*get_attribute_names(groups)] or [groups]
    labellings = [_read_labelling(G, nodes, source, "groups") for source in sources]
    for source, labelling in zip(sources, labellings, strict=True):
        if labelling.is_measurement:
            name = f"groups={source!r}" if isinstance(source, str) else "groups"
            raise InvalidInput(
                f"{name} has {len(labelling.names):,} distinct numbers for "
                f"{len(nodes):,} nodes, so it is a measurement. Bin it, as with "
                "pandas.qcut, or bound its mean in each cluster with sg.MeanBounds."
            )
        if missing == "error":
            advice = 'Give it one, or pass missing="ignore" to leave such nodes free.'
            _require_labels(labelling, nodes, "group", advice)
    return labellings


def get_attribute_names(groups: object) -> list[str]:
    """Return the node attributes that `groups` names, if it names any."""
    if isinstance(groups, str):
        return [groups]
    if isinstance(groups, list | tuple) and all(isinstance(x, str) for x in groups):
        return list(dict.fromkeys(groups))
    return []


def _require_labels(labelling: Labelling, nodes: Nodes, kind: str, advice: str) -> None:
    rows = np.flatnonzero(labelling.codes < 0)
    if rows.size:
        source = f" in {labelling.attribute!r}" if labelling.attribute else ""
        total = f" ({rows.size} nodes lack one)" if rows.size > 1 else ""
        raise InvalidInput(
            f"Node {nodes[rows[0]]!r} has no {kind}{source}{total}. {advice}"
        )


def _read_labelling(
    G: GraphLike, nodes: Nodes, source: Any, argument: str, allow_partial: bool = False
) -> Labelling:
    values = read_node_column(G, nodes, source, argument, ignore_unknown=allow_partial)
    try:
        codes, labels = factorize(values)
    except TypeError as error:
        raise InvalidInput(
            f"Each label in {argument} must be hashable, like a string or a number "
            f"({error})."
        ) from None
    is_label = ~np.fromiter(map(is_missing, labels), bool, len(labels))
    if not is_label.all():
        codes = np.where(is_label, is_label.cumsum() - 1, -1).astype(np.int32)[codes]
    names = [
        label.item() if isinstance(label, np.generic) else label
        for label in compress(labels, is_label)
    ]
    return Labelling(codes, names, source if isinstance(source, str) else None)
