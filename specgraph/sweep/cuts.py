"""Cut a graph in two at the best threshold of a vector."""

import math
from functools import cached_property
from typing import Any, Literal

import numpy as np

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.cuts import (
    compute_conductances,
    compute_prefix_cuts,
    sum_cut_ratios,
    sum_sides,
)
from specgraph._inputs import (
    Graph,
    check_choice,
    check_store_as,
    read_graph,
    read_integer,
    read_node_numbers,
    read_number,
    read_seed,
    store_node_values,
)
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import (
    Floats,
    GraphLike,
    Ints,
    LabelsLike,
    Laplacian,
    Seed,
    Weight,
)
from specgraph.errors import Infeasible
from specgraph.results import Partition
from specgraph.spectral._requests import VALUE_ACCURACY, compute_fiedler_pair

type SweepObjective = Literal["density", "ratio", "normalized", "conductance"]
_VOLUME_OBJECTIVES = "normalized", "conductance"


class SweepCut(Partition):
    """The two-cluster `Partition` that `sweep_cut` returns.

    Attributes
    ----------
    profile : numpy.ndarray
        The score of each prefix of `order`, from 1 node to n - 1.
    prefix_size : int
        The length of the prefix that was chosen.
    lower_bound : float or None
        No cut of the graph scores less. None unless the Fiedler vector was swept.
    upper_bound : float or None
        Cheeger's inequality guarantees a score of at most this. None unless the Fiedler
        vector was swept and its best prefix was allowed.
    allowed_prefix_sizes : range
        The prefix sizes that meet `min_size` and `min_volume`.
    objective : str
        The name of the score.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> cut = sg.sweep_cut(nx.path_graph(4))
    >>> cut.order, cut.profile.round(2), cut.prefix_size
    ([0, 1, 2, 3], array([1.33, 1.  , 1.33]), 2)
    """

    # Pickles of format 1 have neither attribute.
    upper_bound: float | None = None
    _allowed_prefix_sizes: range | None = None

    def __init__(
        self,
        graph: Graph,
        order: Ints,
        profile: Floats,
        prefix_size: int,
        allowed_prefix_sizes: range,
        objective: SweepObjective,
        bounds: tuple[float | None, float | None],
    ) -> None:
        labels = np.zeros(graph.n, np.int32)
        labels[order[prefix_size:]] = 1
        component_counts = count_cluster_components(graph.adjacency, labels, 2)
        super().__init__(
            graph.nodes,
            labels,
            profile[prefix_size - 1],
            f"{objective} cut" if objective in ("ratio", "normalized") else objective,
            disconnected_count=int(np.count_nonzero(component_counts > 1)),
        )
        self._order = order
        self._allowed_prefix_sizes = allowed_prefix_sizes
        self.profile = profile
        self.prefix_size = prefix_size
        self.objective = objective
        self.lower_bound, self.upper_bound = bounds

    @property
    def allowed_prefix_sizes(self) -> range:
        """The prefix sizes that meet `min_size` and `min_volume`."""
        return self._allowed_prefix_sizes or range(1, len(self))

    @cached_property
    def order(self) -> list[Any]:
        """The nodes by decreasing value of the vector, ties in the graph's order."""
        return list(map(self._nodes.items.__getitem__, self._order.tolist()))


def sweep_cut(
    G: GraphLike,
    vector: LabelsLike | None = None,
    *,
    objective: SweepObjective = "density",
    min_size: int = 1,
    min_volume: float = 0,
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> SweepCut:
    """Sort the nodes by a vector, and return the best cut into prefix and suffix.

    Once the vector is known, this takes O(m + n log n) time.

    Parameters
    ----------
    G, store_as, weight, seed, progress
        As in `spectral_partition`.
    vector : array, mapping or str, optional
        A number per node, or the node attribute that holds it. By default, the
        Fiedler vector that suits the objective.
    objective : {"density", "ratio", "normalized", "conductance"}
        The first two are the same number, and sweep the vector of L; they lie between
        its eigenvalue λ₂ and 2√(2λ₂Δ), where Δ is the maximum degree. The others sweep
        the random-walk vector, of eigenvalue μ₂: the normalized cut lies between μ₂
        and 2√(2μ₂), and the conductance between μ₂ / 2 and √(2μ₂).
    min_size : int
        The minimum number of nodes on each side.
    min_volume : float
        The minimum volume on each side.

    Returns
    -------
    SweepCut

    Raises
    ------
    Infeasible
        If no prefix meets `min_size` and `min_volume`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> cut = sg.sweep_cut(nx.lollipop_graph(4, 6), objective="conductance")
    >>> print(f"{cut.lower_bound:.4f} <= {cut.score:.4f} <= {cut.upper_bound:.4f}")
    0.0270 <= 0.0909 <= 0.3289
    """
    check_choice("objective", objective, SweepObjective)
    check_store_as(G, store_as)
    min_size = read_integer("min_size", min_size, 1)
    min_volume = read_number("min_volume", min_volume, 0)
    rng = read_seed(seed)
    with report_progress("Sweeping", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        graph.require_two_nodes()
        if vector is None:
            is_normalized = objective in _VOLUME_OBJECTIVES
            laplacian: Laplacian = "random_walk" if is_normalized else "unnormalized"
            eigenvalue, values = compute_fiedler_pair(
                graph, laplacian, VALUE_ACCURACY, rng
            )
        else:
            eigenvalue = None
            values = read_node_numbers(G, graph.nodes, vector, "vector")
    order = np.argsort(-values, kind="stable")
    volumes = sum_sides(graph.degrees[order])
    allowed_sizes = _find_allowed_sizes(volumes, min_size, min_volume)
    profile = _compute_profile(graph, order, volumes, objective)
    scores = profile[allowed_sizes.start - 1 : allowed_sizes.stop - 1]
    # The first of the scores that differ only by rounding, at any scale of the weights.
    prefix_size = allowed_sizes[np.argmax(scores <= scores.min() * (1 + 1e-14))]
    lower_bound = upper_bound = None
    if eigenvalue is not None:
        lower_bound, upper_bound = _compute_bounds(graph, eigenvalue, objective)
        # Where the bound is attained, as on a clique, rounding may put it too high.
        if math.isclose(lower_bound, profile.min(), rel_tol=1e-6):
            lower_bound = min(lower_bound, float(profile.min()))
        if scores.min() > profile.min() * (1 + 1e-14):
            upper_bound = None
    bounds = lower_bound, upper_bound
    cut = SweepCut(graph, order, profile, prefix_size, allowed_sizes, objective, bounds)
    store_node_values(G, graph.nodes, store_as, cut.labels)
    return cut


def _find_allowed_sizes(volumes: Floats, min_size: int, min_volume: float) -> range:
    """Return the prefix sizes that meet both minimums, which form one interval."""
    n = volumes.shape[1] + 1
    too_light_counts = np.count_nonzero(volumes < min_volume, axis=1).tolist()
    prefix_minimum, suffix_minimum = (max(min_size, x + 1) for x in too_light_counts)
    if prefix_minimum + suffix_minimum > n:
        raise Infeasible(
            f"No prefix leaves min_size={min_size} and min_volume={min_volume:g} on "
            f"both sides of {n} nodes with volume {volumes[:, 0].sum():g}. Lower them.",
            is_proven=2 * min_size > n or 2 * min_volume > float(volumes[:, 0].sum()),
        )
    return range(prefix_minimum, n - suffix_minimum + 1)


def _compute_profile(
    graph: Graph, order: Ints, volumes: Floats, objective: SweepObjective
) -> Floats:
    [cuts] = compute_prefix_cuts(graph.adjacency, order[None])
    if objective == "conductance":
        return compute_conductances(cuts, *volumes)
    masses = volumes if objective == "normalized" else sum_sides(np.ones(graph.n))
    return sum_cut_ratios(cuts[:, None], masses.T)


def _compute_bounds(
    graph: Graph, eigenvalue: float, objective: SweepObjective
) -> tuple[float, float]:
    """Return the two sides of Cheeger's inequality, in the units of `objective`."""
    # Some prefix has at most this cut per unit of mass on its lighter side.
    expansion = math.sqrt(2 * eigenvalue)
    if objective not in _VOLUME_OBJECTIVES:
        expansion *= math.sqrt(graph.degrees.max())
    if objective == "conductance":
        return eigenvalue / 2, expansion
    return eigenvalue, 2 * expansion
