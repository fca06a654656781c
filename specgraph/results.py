"""The partition that the clustering functions return."""

import copy
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from specgraph._inputs import Nodes, check_store_as, store_node_values
from specgraph._types import Ints, NxGraph
from specgraph.constraints.reading import index_clusters
from specgraph.errors import InvalidInput

_MAX_SIZES_IN_REPR = 8


class Partition(Mapping[Any, int]):
    """A read-only mapping from each node to its cluster.

    Clusters are numbered ``0..k-1`` by falling size, ties by first node, unless the
    call distinguishes them: by per-cluster bounds, `FixedNodes` or `refine_partition`.
    A partition pickles, and holds no reference to its graph. The library's functions
    return partitions; every argument that takes one also takes a plain dict.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> p = sg.spectral_partition(nx.barbell_graph(3, 0), 2)
    >>> p
    Partition(k=2, sizes=[3, 3], normalized cut=0.2857)
    >>> p[0], p[5]
    (0, 1)
    >>> p.communities
    [{0, 1, 2}, {3, 4, 5}]
    """

    # Pickles of format 1 have none of these attributes.
    _cluster_names: tuple[Hashable, ...] | None = None
    _moved_rows: Ints = np.arange(0)
    _disconnected_count = 0

    def __init__(
        self,
        nodes: Nodes,
        labels: Ints,
        score: float,
        score_name: str,
        note: str = "",
        *,
        cluster_names: Sequence[Hashable] | None = None,
        moved_rows: Ints | None = None,
        disconnected_count: int = 0,
    ) -> None:
        self._nodes = nodes
        if cluster_names is None:
            self._labels = _renumber_by_size(labels)
        else:
            self._labels = labels.astype(np.int64)
            self._cluster_names = tuple(cluster_names)
        self._score = float(score)
        self._score_name = score_name
        self._note = note
        if moved_rows is not None:
            self._moved_rows = moved_rows
        self._disconnected_count = int(disconnected_count)

    def __getitem__(self, node: Hashable) -> int:
        return int(self._labels[self._nodes.row_by_node[node]])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        sizes = [str(size) for size in self.sizes]
        if len(sizes) > _MAX_SIZES_IN_REPR:
            sizes[_MAX_SIZES_IN_REPR - 2 : -1] = ["..."]
        notes = [f"{self._score_name}={self.score:.4g}", self._note]
        if count := self._disconnected_count:
            subject = "cluster is" if count == 1 else "clusters are"
            notes.append(f"{count} {subject} disconnected")
        return (
            f"{type(self).__name__}(k={self.k}, sizes=[{', '.join(sizes)}], "
            f"{'; '.join(filter(None, notes))})"
        )

    def values(self) -> ValuesView[int]:
        """Return the clusters in node order."""
        return _Clusters(self)

    @cached_property
    def nodes(self) -> list[Any]:
        """The nodes, in the graph's order."""
        return list(self._nodes)

    @property
    def labels(self) -> NDArray[np.int64]:
        """The cluster of each node, as a read-only array in node order."""
        view = self._labels.view()
        view.flags.writeable = False
        return view

    @property
    def communities(self) -> list[set[Any]]:
        """The node set of each cluster, as NetworkX's community functions take."""
        members: list[set[Any]] = [set() for _ in range(self.k)]
        for node, label in zip(self._nodes, self._labels.tolist(), strict=True):
            members[label].add(node)
        return members

    @property
    def sizes(self) -> list[int]:
        """The number of nodes in each cluster."""
        sizes: list[int] = np.bincount(self._labels).tolist()
        return sizes

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self._labels.max(initial=-1)) + 1

    @property
    def score(self) -> float:
        """The value of the objective that produced the partition."""
        return self._score

    @property
    def cluster_names(self) -> list[Any]:
        """The name of each cluster: its number, or its label in a refined partition."""
        return list(self._cluster_names or range(self.k))

    @property
    def moved_nodes(self) -> list[Any]:
        """The nodes whose cluster `refine_partition` changed, in the graph's order."""
        return [self._nodes[row] for row in self._moved_rows.tolist()]

    def rename_clusters(self, names: Mapping[Any, Hashable]) -> Self:
        """Return a copy with other `cluster_names`, which legends and tables show.

        Parameters
        ----------
        names : mapping
            The new name of some clusters, keyed by current name or else by number.

        Returns
        -------
        Partition
            Its cluster numbers are unchanged.

        Examples
        --------
        >>> import networkx as nx, specgraph as sg
        >>> p = sg.spectral_partition(nx.barbell_graph(3, 0), 2)
        >>> p.rename_clusters({0: "Hartford"}).cluster_names
        ['Hartford', 1]
        """
        if not hasattr(names, "items"):
            raise InvalidInput(
                f"names must map clusters to names, not be a {type(names).__name__}."
            )
        new_names = self.cluster_names
        indices = index_clusters(new_names)
        for cluster, name in names.items():
            if cluster not in indices:
                raise InvalidInput(
                    f"names has the key {cluster!r}, which is neither a cluster's name "
                    f"nor a number from 0 to {self.k - 1}."
                )
            if not isinstance(name, Hashable) or name is None or name != name:
                raise InvalidInput(f"{name!r} cannot be the name of a cluster.")
            new_names[indices[cluster]] = name
        [(name, count)] = Counter(new_names).most_common(1) or [(None, 0)]
        if count > 1:
            raise InvalidInput(f"{count} clusters would have the name {name!r}.")
        renamed = copy.copy(self)
        renamed._cluster_names = tuple(new_names)
        return renamed

    def annotate(self, G: NxGraph, name: str) -> None:
        """Write each node's cluster to a node attribute, as a plain ``int``.

        Parameters
        ----------
        G : networkx.Graph
            A graph that has all of the partition's nodes.
        name : str
            The attribute to write. Any values that it has are replaced.

        Examples
        --------
        >>> import networkx as nx, specgraph as sg
        >>> G = nx.barbell_graph(3, 0)
        >>> sg.spectral_partition(G, 2).annotate(G, "cluster")
        >>> G.nodes[5]
        {'cluster': 1}
        """
        check_store_as(G, name)
        store_node_values(G, self._nodes, name, self._labels)


class _Clusters(ValuesView[int]):
    """The values of a partition, without the default view's look-up of each node."""

    _mapping: Partition

    def __iter__(self) -> Iterator[int]:
        clusters: list[int] = self._mapping.labels.tolist()
        return iter(clusters)


def _renumber_by_size(labels: Ints) -> NDArray[np.int64]:
    sizes = np.bincount(labels)
    first = np.full(len(sizes), len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first, -sizes))).astype(np.int64)[labels]
