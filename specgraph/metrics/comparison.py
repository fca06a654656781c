"""Compare several partitions of one graph."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import entr

from specgraph._arrays.alignment import (
    count_contingency,
    count_label_pairs,
    match_clusters,
)
from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.cuts import compute_cut_score
from specgraph._inputs import (
    MAX_DENSE_ENTRIES,
    Labelling,
    Nodes,
    check_limit,
    read_graph,
    read_nodes,
    read_partition,
)
from specgraph._types import Csr, Floats, GraphLike, Ints, LabelsLike, Weight
from specgraph.constraints.reading import index_clusters
from specgraph.errors import InvalidInput
from specgraph.metrics._tables import Table, Tabulated, build_table
from specgraph.results import Partition

# Every pair is compared, so this many make half a million comparisons.
_MAX_PARTITIONS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class PartitionComparison(Tabulated):
    """The similarities that `compare_partitions` returns.

    Attributes
    ----------
    names : list
        The keys of the partitions, or their indices.
    ari, nmi : numpy.ndarray
        The adjusted Rand index and the normalized mutual information of each two
        partitions, as in scikit-learn. Both are 1 for equal partitions.
    aligned : list or dict of Partition
        The partitions, renumbered to agree with the first at as many nodes as possible;
        a dict if they were given by name. `moved_nodes` lists where each disagrees. One
        with fewer clusters than the first may skip a number.
    agreement : dict
        For each node, the fraction of the aligned partitions, the first included, that
        put it where the first does.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> partitions = [[0, 0, 1, 1], [1, 1, 1, 0]]
    >>> comparison = sg.compare_partitions(nx.path_graph(4), partitions)
    >>> comparison.aligned[1].labels, comparison.agreement
    (array([0, 0, 0, 1]), {0: 1.0, 1: 1.0, 2: 0.5, 3: 1.0})
    """

    names: list[Hashable]
    ari: Floats
    nmi: Floats
    aligned: Any
    _labellings: list[Labelling]

    @cached_property
    def agreement(self) -> dict[Any, float]:
        """The fraction of the aligned partitions that agree at each node."""
        partitions = self._get_aligned_partitions()
        counts = sum(each.labels == partitions[0].labels for each in partitions)
        fractions = np.divide(counts, len(partitions)).tolist()
        return dict(zip(partitions[0], fractions, strict=True))

    def get_contingency(
        self, first: Hashable, second: Hashable, *, sparse: bool = False
    ) -> Ints | Csr:
        """Count the nodes in each cluster of one partition and each of another.

        Parameters
        ----------
        first, second : hashable
            The names or indices of the partitions whose clusters are the rows and the
            columns. Clusters keep the order that they had before alignment.
        sparse : bool
            Return a SciPy CSR array, which suits many clusters.

        Returns
        -------
        numpy.ndarray or scipy.sparse.csr_array

        Examples
        --------
        >>> import networkx as nx, specgraph as sg
        >>> partitions = {"a": [0, 0, 1, 1], "b": [1, 1, 1, 0]}
        >>> comparison = sg.compare_partitions(nx.path_graph(4), partitions)
        >>> comparison.get_contingency("a", "b")
        array([[0, 2],
               [1, 1]])
        """
        indices = index_clusters(self.names)
        for name in (first, second):
            if not isinstance(name, Hashable) or name not in indices:
                raise InvalidInput(
                    f"{name!r} is neither the name of a partition nor an index from 0 "
                    f"to {len(self.names) - 1}."
                )
        rows, columns = (self._labellings[indices[name]] for name in (first, second))
        shape = len(rows.names), len(columns.names)
        if sparse:
            return count_contingency(rows.codes, columns.codes, shape)
        quantity = f"The entry count of a {shape[0]} × {shape[1]} contingency table"
        advice = "Pass sparse=True."
        check_limit(quantity, shape[0] * shape[1], MAX_DENSE_ENTRIES, advice)
        return count_contingency(rows.codes, columns.codes, shape).toarray()

    def _get_aligned_partitions(self) -> list[Partition]:
        return [self.aligned[name] for name in self.names]

    def _build_tables(self) -> list[Table]:
        partitions = self._get_aligned_partitions()
        overview: dict[str, Any] = {
            "partition": self.names,
            "k": [len(labelling.names) for labelling in self._labellings],
            "objective": [each._score_name for each in partitions],
            "score": [each.score for each in partitions],
            "nodes moved from the first": [
                len(each._moved_rows) for each in partitions
            ],
        }
        tables = [build_table(f"{len(partitions)} partitions", overview)]
        for caption, matrix in (
            ("Adjusted Rand index", self.ari),
            ("Normalized mutual information", self.nmi),
        ):
            columns = {_Corner(): self.names} | dict(
                zip(self.names, matrix, strict=True)
            )
            tables.append(build_table(caption, columns))
        return tables


class _Corner:
    """A blank column heading that equals no partition's name."""

    def __str__(self) -> str:
        return ""


def compare_partitions(
    G: GraphLike,
    partitions: Iterable[LabelsLike] | Mapping[Any, LabelsLike],
    *,
    weight: Weight = "weight",
) -> PartitionComparison:
    """Measure how much partitions agree, as a whole and at each node.

    Parameters
    ----------
    G
        As in `spectral_partition`.
    partitions : list or mapping
        From 2 to 1000 partitions, or a mapping from names to them. Each is in any form
        that `ratio_cut` takes.
    weight
        As in `spectral_partition`. A `Partition` keeps its score; any other form is
        scored by its normalized cut, and only then are the edges read.

    Returns
    -------
    PartitionComparison

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> partitions = {"factions": "club", "spectral": sg.spectral_partition(G, 2)}
    >>> comparison = sg.compare_partitions(G, partitions)
    >>> comparison.ari.round(2)
    array([[1.  , 0.88],
           [0.88, 1.  ]])
    >>> comparison.aligned["spectral"].moved_nodes
    [8]
    """
    nodes = read_nodes(G)
    sources = _read_named_partitions(partitions)
    labellings = [
        read_partition(G, nodes, source, argument=f"partitions[{name!r}]")
        for name, source in sources.items()
    ]
    read_adjacency = cache(lambda: read_graph(G, weight).adjacency)
    aligned = {
        name: _align_partition(nodes, labellings[0], labelling, source, read_adjacency)
        for (name, source), labelling in zip(sources.items(), labellings, strict=True)
    }
    return PartitionComparison(
        list(sources),
        *_compute_similarities(labellings),
        aligned if hasattr(partitions, "keys") else list(aligned.values()),
        labellings,
    )


def _read_named_partitions(partitions: Any) -> dict[Hashable, Any]:
    sources: dict[Hashable, Any] = {}
    if hasattr(partitions, "keys"):
        sources = dict(partitions.items())
    elif isinstance(partitions, Iterable) and not isinstance(partitions, str):
        sources = dict(enumerate(partitions))
    if len(sources) < 2 or any(
        isinstance(source, Set) or not isinstance(source, Iterable)
        for source in sources.values()
    ):
        raise InvalidInput(
            "partitions must be a list of two or more partitions, or a mapping from "
            'names to them, such as [p, q] or {"plain": p, "fair": q}.'
        )
    check_limit(
        "The number of partitions", len(sources), _MAX_PARTITIONS, "Pass fewer."
    )
    return sources


def _align_partition(
    nodes: Nodes,
    reference: Labelling,
    clusters: Labelling,
    source: LabelsLike,
    read_adjacency: Callable[[], Csr],
) -> Partition:
    k = len(clusters.names)
    numbers: Ints = np.arange(k)
    if clusters is not reference:
        shape = k, len(reference.names)
        numbers = match_clusters(
            count_contingency(clusters.codes, reference.codes, shape)
        )
    labels = numbers[clusters.codes]
    names: list[Hashable] = list(range(numbers.max(initial=-1) + 1))
    if clusters.names != list(range(k)):
        given_names = dict(zip(numbers.tolist(), clusters.names, strict=True))
        names = [given_names.get(number, f"empty {number}") for number in names]
    if isinstance(source, Partition):
        score, score_name = source.score, source._score_name
        disconnected_count = source._disconnected_count
    else:
        arguments = read_adjacency(), clusters.codes, k
        score, score_name = (
            compute_cut_score(*arguments, "normalized"),
            "normalized cut",
        )
        disconnected_count = int((count_cluster_components(*arguments) > 1).sum())
    return Partition(
        nodes,
        labels,
        score,
        score_name,
        cluster_names=names,
        moved_rows=np.flatnonzero(labels != reference.codes),
        disconnected_count=disconnected_count,
    )


def _compute_similarities(labellings: list[Labelling]) -> tuple[Floats, Floats]:
    """Return the matrices of adjusted Rand index and normalized mutual information."""
    n = len(labellings[0].codes)
    ari, nmi = np.ones((2, len(labellings), len(labellings)))
    statistics = [_summarize_counts(labelling.sizes, n) for labelling in labellings]
    for (i, first), (j, second) in combinations(enumerate(labellings), 2):
        shape = len(first.names), len(second.names)
        _, counts = count_label_pairs(first.codes, second.codes, shape)
        if len(counts) == shape[0] == shape[1]:
            continue  # The partitions are equal, which includes every case of 0 / 0.
        joint_pairs, joint_entropy = _summarize_counts(counts, n)
        (pairs_i, entropy_i), (pairs_j, entropy_j) = statistics[i], statistics[j]
        # Python integers keep these products exact.
        all_pairs, product = n * (n - 1) // 2, pairs_i * pairs_j
        excess = 2 * (joint_pairs * all_pairs - product)
        ari[i, j] = ari[j, i] = excess / ((pairs_i + pairs_j) * all_pairs - 2 * product)
        nmi[i, j] = nmi[j, i] = max(2 - 2 * joint_entropy / (entropy_i + entropy_j), 0)
    return ari, nmi


def _summarize_counts(counts: Ints, n: int) -> tuple[int, float]:
    """Return the number of node pairs within sets of these sizes, and their entropy."""
    return int(counts @ (counts - 1)) // 2, float(entr(counts / n).sum())
