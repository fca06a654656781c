"""Prove a request infeasible before any search, by necessary conditions."""

from collections.abc import Iterable, Iterator

import numpy as np

from specgraph._arrays.cuts import sum_by_label
from specgraph._arrays.requirements import (
    SUM_TOLERANCE,
    Connectivity,
    FixedLabels,
    MoveLimit,
    NeighborCounts,
    SeparatedSets,
    ValueLimits,
    count_moves,
)
from specgraph._arrays.traversal import get_entry_rows
from specgraph._partitioner.constraints.links import list_links, merge_fixed_labels
from specgraph._partitioner.request import Request
from specgraph._types import Ints
from specgraph.errors import Infeasible

# An explanation, and the constraints that conflict.
type _Contradiction = tuple[str, Iterable[object]]


def find_contradiction(
    request: Request, components: Ints, link_sets: Ints | None
) -> Infeasible | None:
    """Return the error for the first necessary condition that `request` violates."""
    for message, sources in _Conditions(request, components, link_sets).check_all():
        distinct = [*{id(source): source for source in sources}.values()]
        names = " and ".join(x if isinstance(x, str) else repr(x) for x in distinct)
        return Infeasible(
            f"No partition into k={request.k} clusters satisfies {names}: {message}.",
            violated_constraints=distinct,
        )
    return None


class _Conditions:
    """Each check yields the contradictions that it finds."""

    def __init__(
        self, request: Request, components: Ints, link_sets: Ints | None
    ) -> None:
        self.request, self.components = request, components
        self.link_sets = np.arange(request.n) if link_sets is None else link_sets
        self.link_sources = [source for source, _ in list_links(request)]
        self.fixed_sources = [x.source for x in request.select(FixedLabels)]
        # The cluster of each link set that has a fixed node, at its first node.
        self.set_labels = np.full(request.n, -1)
        if (fixed_labels := merge_fixed_labels(request)) is not None:
            np.maximum.at(self.set_labels, self.link_sets, fixed_labels)

    def check_all(self) -> Iterator[_Contradiction]:
        request = self.request
        limits = [*request.size_limits, *request.select(ValueLimits)]
        for each in limits:
            yield from self._check_total(each)
        if (request.min_sizes > request.max_sizes).any():
            cluster = np.argmax(request.min_sizes - request.max_sizes)
            sizes = request.min_sizes[cluster], request.max_sizes[cluster]
            yield "{} is more than {}".format(*sizes), ["min_size", "max_size"]
        if not request.requirements:
            return
        yield from self._check_fixed_nodes()
        # Nodes with the same key must share a cluster.
        labels = self.set_labels[self.link_sets]
        keys = np.where(labels < 0, request.k + self.link_sets, labels)
        if (count := len(np.unique(keys))) < request.k:
            yield (
                f"they leave {count} separable sets of nodes",
                self._list_sources(keys >= 0),
            )
        sums = [x for x in limits if not x.is_mean]
        for each in sums:
            yield from self._check_heavy_sets(each, keys)
        for separated in request.select(SeparatedSets):
            yield from self._check_separated_sets(separated, keys)
        for minimum in request.select(NeighborCounts):
            if (size := minimum.counts.max() + 1) > request.max_sizes.max():
                node = self._name_node(minimum.counts.argmax())
                yield f"{node} needs a cluster of {size}", [minimum.source, "max_size"]
        for connectivity in request.select(Connectivity):
            yield from self._check_components(connectivity, keys, sums)
        for moves in request.select(MoveLimit):
            yield from self._check_moves(moves, labels)

    def _name_node(self, row: int | np.intp) -> str:
        return f"node {self.request.nodes[int(row)]!r}"

    def _list_sources(self, nodes: Ints | np.ndarray) -> list[object]:
        """Return the constraints that put `nodes`, a mask or rows, into one cluster."""
        sets = self.link_sets[nodes]
        is_linked = (np.bincount(self.link_sets)[sets] > 1).any()
        is_fixed = (self.set_labels[sets] >= 0).any()
        return self.link_sources * int(is_linked) + self.fixed_sources * int(is_fixed)

    def _check_total(self, limits: ValueLimits) -> Iterator[_Contradiction]:
        lower, upper, values = limits.lower, limits.upper, limits.values
        if (lower > upper).any():
            index = np.argmax(lower > upper)
            yield (
                f"min={lower[index]:.10g} is above max={upper[index]:.10g}",
                [limits.source],
            )
        margin = 2 * SUM_TOLERANCE * np.abs(values).sum()
        total, lowest, highest = values.sum(), lower.sum(), upper.sum()
        subject = "number of nodes" if isinstance(limits.source, str) else "total"
        if limits.is_mean:
            total, lowest, highest = values.mean(), lower.min(), upper.max()
            subject, margin = "mean of all nodes", margin / len(values)
        for limit, excess, side in (
            (lowest, lowest - total, "below the {:.10g} that the clusters need"),
            (highest, total - highest, "above the {:.10g} that the clusters allow"),
        ):
            if excess > margin:
                message = f"the {subject} is {total:.10g}, which is {excess:.6g} "
                yield message + side.format(limit), [limits.source]

    def _check_fixed_nodes(self) -> Iterator[_Contradiction]:
        for fixed in self.request.select(FixedLabels):
            required = self.set_labels[self.link_sets]
            rows = np.flatnonzero((fixed.labels >= 0) & (fixed.labels != required))
            for row in rows[:1]:
                clusters = f"clusters {fixed.labels[row]} and {required[row]}"
                yield (
                    f"{self._name_node(row)} must be in both {clusters}",
                    self._list_sources(rows[:1]),
                )

    def _check_heavy_sets(
        self, limits: ValueLimits, keys: Ints
    ) -> Iterator[_Contradiction]:
        k, n = self.request.k, self.request.n
        loads = sum_by_label(keys, limits.values, k + n)
        capacities = np.append(limits.upper, np.full(n, limits.upper.max()))
        excess = (loads * (1 - 2 * SUM_TOLERANCE) - capacities)[keys]
        if excess[row := excess.argmax()] > 0:
            rows, load = np.flatnonzero(keys == keys[row]), loads[keys[row]]
            others = f" with the {len(rows) - 1} bound to its cluster" * (len(rows) > 1)
            message = (
                f"{self._name_node(row)}{others} counts for {load:.10g}, which is "
                f"{excess[row]:.6g} above the maximum of {capacities[keys[row]]:.10g}"
            )
            yield message, [limits.source, *self._list_sources(rows)]

    def _check_separated_sets(
        self, separated: SeparatedSets, keys: Ints
    ) -> Iterator[_Contradiction]:
        sets = separated.sets
        if (size := np.diff(sets.indptr).max(initial=0)) > self.request.k:
            yield (
                f"one set has {size} nodes, {size - self.request.k} too many",
                [separated.source],
            )
        pairs = (
            get_entry_rows(sets.indptr) * np.int64(keys.max() + 1) + keys[sets.indices]
        )
        order = np.argsort(pairs, kind="stable")
        for index in np.flatnonzero(np.diff(pairs[order]) == 0)[:1]:
            rows = sets.indices[order[index : index + 2]]
            nodes = " and ".join(map(self._name_node, rows))
            sources = [*self._list_sources(rows), separated.source]
            yield f"{nodes} must be both together and apart", sources

    def _check_components(
        self, connectivity: Connectivity, keys: Ints, sums: list[ValueLimits]
    ) -> Iterator[_Contradiction]:
        components, k, source = self.components, self.request.k, connectivity.source
        if (count := int(components.max()) + 1) > k:
            yield (
                f"the graph has {count} components, and each needs a cluster",
                [source],
            )
        _, first_nodes, indices = np.unique(
            keys, return_index=True, return_inverse=True
        )
        partners = first_nodes[indices]
        for row in np.flatnonzero(components != components[partners])[:1]:
            nodes = f"{self._name_node(row)} and {self._name_node(partners[row])}"
            sources = [source, *self._list_sources(np.array([row]))]
            yield f"{nodes} must share a cluster, but no path joins them", sources
        for limits in sums:
            loads = sum_by_label(components, limits.values, count)
            with np.errstate(divide="ignore", invalid="ignore"):
                fewest = np.ceil(loads / limits.upper.max() * (1 - 1e-9)).clip(1)
                most = np.floor(loads / limits.lower.clip(0).min() * (1 + 1e-9))
            if (fewest > most).any() or fewest.sum() > k or most.sum() < k:
                totals = ", ".join(f"{load:.10g}" for load in np.sort(loads)[:10])
                message = f"components of {totals} cannot be split within the bounds"
                yield message, [source, limits.source]

    def _check_moves(self, moves: MoveLimit, labels: Ints) -> Iterator[_Contradiction]:
        request, origins = self.request, moves.origins
        sizes = np.bincount(origins[origins >= 0], minlength=request.k)
        new_count = np.count_nonzero(origins < 0)
        for count, sources in (
            (
                count_moves(np.where(labels < 0, -1, origins), labels),
                self._list_sources(labels >= 0),
            ),
            ((sizes - request.max_sizes).clip(0).sum(), ["max_size"]),
            ((request.min_sizes - sizes).clip(0).sum() - new_count, ["min_size"]),
        ):
            if count > moves.limit:
                message = (
                    f"at least {count} nodes must move, but max_moves={moves.limit}"
                )
                yield message, [moves.source, *sources]
