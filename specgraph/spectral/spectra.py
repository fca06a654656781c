"""The smallest eigenvalues and eigenvectors of a graph's Laplacians."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from specgraph._eigen import Accuracy
from specgraph._inputs import (
    check_choice,
    check_store_as,
    read_graph,
    read_integer,
    read_number,
    read_seed,
    store_node_values,
)
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import (
    Csr,
    Floats,
    GraphLike,
    LabelsLike,
    Laplacian,
    Missing,
    Objective,
    Seed,
    Weight,
)
from specgraph.errors import InvalidInput
from specgraph.spectral._requests import (
    VALUE_ACCURACY,
    VECTOR_ACCURACY,
    compute_eigenpairs,
    compute_fiedler_pair,
    fix_signs,
    read_constraints,
)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The result of `spectrum`.

    Attributes
    ----------
    values : numpy.ndarray
        The k smallest eigenvalues in increasing order, repeats included.
    vectors : numpy.ndarray
        n by k. The columns are orthonormal; for ``"random_walk"``, under D.
    nodes : list
        The node of each row.
    residuals : numpy.ndarray
        ``‖L v - λ v‖`` for each pair, within the constraint if there is one. For
        ``"random_walk"`` it is that of the symmetric Laplacian's pair.
    laplacian : str
        Which Laplacian this is the spectrum of.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.spectrum(nx.cycle_graph(6), 3).vectors.shape
    (6, 3)
    """

    values: Floats
    vectors: Floats = field(repr=False)
    nodes: list[Any] = field(repr=False)
    residuals: Floats = field(repr=False)
    laplacian: Laplacian
    # For `draw_spectrum`, which marks `suggest_k`. None under a constraint.
    _adjacency: Csr | None = field(default=None, repr=False)


def spectrum(
    G: GraphLike,
    k: int,
    *,
    laplacian: Laplacian = "unnormalized",
    groups: LabelsLike | None = None,
    representation: GraphLike | None = None,
    rank: int | None = None,
    tol: float = 1e-8,
    missing: Missing = "error",
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Spectrum:
    """Return the `k` smallest eigenpairs of a Laplacian.

    Every copy of a repeated eigenvalue is found, and each component gives an exact 0.
    Without a constraint, tiny eigenvalues are as accurate, relatively, as large ones.

    Parameters
    ----------
    G, weight, seed, progress
        As in `spectral_partition`.
    k : int
        The number of eigenpairs.
    laplacian : {"unnormalized", "random_walk", "symmetric"}
        See `laplacian_matrix`. The last two have the same eigenvalues.
    groups, representation, rank, missing
        Restrict the vectors to fair ones, as in `spectral_clustering`.
    tol : float
        The relative accuracy of the values, and the largest residual as a fraction of
        the mean eigenvalue.

    Returns
    -------
    Spectrum

    Raises
    ------
    Infeasible
        If the constraint leaves fewer than `k` dimensions.
    NotConverged
        If `tol` cannot be reached.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.spectrum(nx.hypercube_graph(3), 5).values.round(9)
    array([0., 2., 2., 2., 4.])
    """
    tol = read_number("tol", tol, 0, 1, above=True)
    rng = read_seed(seed)
    with report_progress("Finding eigenvectors", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        k = read_integer("k", k, 1, graph.n)
        constraints = read_constraints(G, graph, groups, missing, representation, rank)
        accuracy = Accuracy(tol, tol, f"Increase tol={tol:g}.")
        pairs = compute_eigenpairs(
            graph.adjacency, k, laplacian, accuracy, rng, constraints
        )
        pairs = pairs._replace(vectors=fix_signs(pairs.vectors, pairs.pencil.mass))
        values, vectors, pencil, unit = pairs
        scale = unit if laplacian == "unnormalized" else 1.0
        errors = pencil.matmat(vectors) - vectors * (values / scale)
        pencil.constrain(errors)
        residuals = np.sqrt(pencil.vecdot(errors, errors)) * scale
    return Spectrum(
        values,
        pairs.vectors_of(laplacian),
        list(graph.nodes),
        residuals,
        laplacian,
        None if pencil.constraint else graph.adjacency,
    )


def fiedler_value(
    G: GraphLike,
    *,
    laplacian: Laplacian = "unnormalized",
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> float:
    """Return the second smallest eigenvalue, which is 0 if `G` is disconnected.

    Parameters
    ----------
    G, laplacian, weight, seed, progress
        As in `spectrum`.

    Returns
    -------
    float
        Accurate to about nine digits, however small it is.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> round(sg.fiedler_value(nx.complete_graph(5)), 9)
    5.0
    """
    rng = read_seed(seed)
    with report_progress("Finding the Fiedler value", progress), limit_blas_threads():
        return compute_fiedler_pair(
            read_graph(G, weight), laplacian, VALUE_ACCURACY, rng
        )[0]


def fiedler_vector(
    G: GraphLike,
    *,
    laplacian: Laplacian = "unnormalized",
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Floats:
    """Return the eigenvector of the second smallest eigenvalue.

    If `G` is disconnected, it is the null vector that separates the largest component
    from the rest.

    Parameters
    ----------
    G, laplacian, weight, seed, progress
        As in `spectrum`.
    store_as : str, optional
        Also write each node's entry to this node attribute.

    Returns
    -------
    numpy.ndarray
        Of length 1 and in node order, with its first nonzero entry positive.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.fiedler_vector(nx.path_graph(4)).round(3)
    array([ 0.653,  0.271, -0.271, -0.653])
    """
    check_store_as(G, store_as)
    rng = read_seed(seed)
    with report_progress("Finding the Fiedler vector", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        _, vector = compute_fiedler_pair(graph, laplacian, VECTOR_ACCURACY, rng)
    store_node_values(G, graph.nodes, store_as, vector)
    return vector


def cut_lower_bound(
    G: GraphLike,
    k: int,
    *,
    objective: Objective = "normalized",
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> float:
    """Return a lower bound on the cut of every partition into `k` clusters.

    It is the sum of the `k` smallest eigenvalues: by Ky Fan's theorem, the least value
    of ``trace(H.T @ L @ H)`` once H need not be made of indicators.

    Parameters
    ----------
    G, k, weight, seed, progress
        As in `spectral_partition`.
    objective : {"normalized", "ratio"}
        The cut to bound.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> sg.cut_lower_bound(G, 3) <= sg.spectral_partition(G, 3).score
    True
    """
    if str(objective) == "edge":
        raise InvalidInput(
            "objective='edge' has no spectral lower bound. Use 'normalized' or 'ratio'."
        )
    check_choice("objective", objective, Objective)
    laplacian: Laplacian = (
        "random_walk" if objective == "normalized" else "unnormalized"
    )
    rng = read_seed(seed)
    with report_progress("Finding eigenvalues", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        k = read_integer("k", k, 1, graph.n)
        return float(
            compute_eigenpairs(
                graph.adjacency, k, laplacian, VALUE_ACCURACY, rng
            ).values.sum()
        )
