"""The objectives, each as a sum over clusters of one cost function."""

from typing import Any, Literal, NamedTuple

from specgraph._runtime import jit_inline

type SearchObjective = Literal["normalized", "ratio", "edge", "modularity"]


class ClusterCost(NamedTuple):
    """The cost ``(cut + quadratic * mass²) / (mass_factor * mass + offset)``."""

    mass_factor: float
    offset: float
    quadratic: float


def has_degree_mass(objective: SearchObjective) -> bool:
    """Return whether a node's mass is its degree, rather than 1."""
    return objective in ("normalized", "modularity")


def build_cluster_cost(
    objective: SearchObjective, total_mass: float, k: int, resolution: float
) -> ClusterCost:
    """Return the cost of `objective`, scaled like a cut divided by a mass."""
    total_mass = total_mass or 1.0
    if objective == "edge":
        return ClusterCost(0.0, total_mass / k, 0.0)
    if objective == "modularity":  # The costs add up to k * (1 - modularity).
        return ClusterCost(0.0, total_mass / k, resolution / total_mass)
    return ClusterCost(1.0, 1e-15 * total_mass, 0.0)  # A cluster may have no mass.


@jit_inline
def compute_cut_derivative(cost: ClusterCost, mass: Any) -> Any:
    """Return what a unit of cut adds to the cost of a cluster of `mass`."""
    return 1 / (cost.mass_factor * abs(mass) + cost.offset)


@jit_inline
def compute_cluster_cost(cost: ClusterCost, cut: Any, mass: Any) -> Any:
    """Return the cost of a cluster. `cut` and `mass` are scalars or arrays."""
    return (cut + cost.quadratic * mass * mass) * compute_cut_derivative(cost, mass)
