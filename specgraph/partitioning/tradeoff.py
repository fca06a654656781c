"""What each step of fairness costs in cut."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from specgraph._arrays.alignment import count_contingency
from specgraph._arrays.balance import compute_min_balance
from specgraph._arrays.cuts import compute_cluster_cuts
from specgraph._arrays.gap import compute_representation_gap
from specgraph._inputs import read_fraction, read_graph, read_seed
from specgraph._partitioner import Outcome, Slacks, solve
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import (
    GraphLike,
    LabelsLike,
    Missing,
    PartitionObjective,
    Seed,
    Weight,
)
from specgraph.constraints import Constraint
from specgraph.constraints.reading import list_constraints
from specgraph.errors import InvalidInput
from specgraph.metrics._tables import Table, Tabulated, build_table
from specgraph.partitioning._outcomes import (
    build_partition,
    mark_unfair_groups,
    warn_of_rounding,
)
from specgraph.partitioning._requests import Call, Size, read_call, require_fairness
from specgraph.results import Partition


@dataclass(frozen=True, repr=False)
class FairnessTradeoff(Tabulated):
    """What `fairness_tradeoff` finds: lists with one entry per slack.

    It prints as a table, in HTML in a notebook.

    Attributes
    ----------
    slacks : list of float
        In rising order.
    cuts : list of float
        The cut at each slack. It never rises.
    balances : list of float or None
        Each partition's `group_balance`, if there are groups.
    gaps : list of float or None
        Each partition's `representation_gap`, if there is a representation graph.
    partitions : list of Partition
        The partitions themselves.
    objective : str
        Which cut this is.
    table : dict
        Equal columns, as ``pandas.DataFrame`` takes them: those of `to_dict`, the
        ``relative_cut`` to that without fairness, the ``cut_fraction`` of the edge
        weight, and the size of the ``smallest_cluster``.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> sg.fairness_tradeoff(G, 2, groups="club", slacks=[1, 0]).slacks
    [0.0, 1.0]
    """

    slacks: list[float]
    cuts: list[float]
    balances: list[float] | None
    gaps: list[float] | None
    partitions: list[Partition]
    objective: PartitionObjective
    _unconstrained_cut: float
    _cut_fractions: list[float]

    @property
    def table(self) -> dict[str, list[float]]:
        """The columns of `to_dict`, with three more that put the cut in context."""
        reference = self._unconstrained_cut
        return self.to_dict() | {
            "relative_cut": [
                x / reference if reference else np.inf if x else 1.0 for x in self.cuts
            ],
            "cut_fraction": list(self._cut_fractions),
            "smallest_cluster": [min(x.sizes) for x in self.partitions],
        }

    def to_dict(self) -> dict[str, list[float]]:
        """Return the slacks, cuts and fairness, as ``pandas.DataFrame`` takes them.

        Examples
        --------
        >>> import networkx as nx, specgraph as sg
        >>> G = nx.karate_club_graph()
        >>> list(sg.fairness_tradeoff(G, 2, groups="club").to_dict())
        ['slack', 'cut', 'group_balance']
        """
        columns = {
            "slack": self.slacks,
            "cut": self.cuts,
            "group_balance": self.balances,
            "representation_gap": self.gaps,
        }
        return {name: list(values) for name, values in columns.items() if values}

    def _build_tables(self) -> list[Table]:
        columns = {name.replace("_", " "): x for name, x in self.table.items()}
        return [build_table(f"The {self.objective} cut at each slack", columns)]


def fairness_tradeoff(
    G: GraphLike,
    k: int,
    *,
    groups: LabelsLike | None = None,
    representation: GraphLike | None = None,
    slacks: Iterable[float] = (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1),
    missing: Missing = "error",
    objective: PartitionObjective = "normalized",
    min_size: Size | Literal["auto"] = "auto",
    max_size: Size | None = None,
    constraints: Iterable[Constraint] = (),
    effort: float = 1,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> FairnessTradeoff:
    """Run `fair_partition` at several slacks, reading the graph once.

    Where a smaller slack happened to give a lower cut, its partition is shown again,
    so more slack never shows a higher cut. A slack that whole nodes cannot meet may
    show a larger slack's partition, if that one is fairer. On a graph of up to about
    100 nodes the slacks are searched together, so a cut may differ slightly from that
    of `fair_partition` with the same seed.

    Parameters
    ----------
    G, k, groups, representation, missing
        As in `fair_partition`.
    slacks : iterable of float
        Each serves as both ``slack`` and ``representation_slack``.
    objective, min_size, max_size, constraints, effort, weight, seed, progress
        As in `spectral_partition`.

    Returns
    -------
    FairnessTradeoff

    Raises
    ------
    Infeasible
        If no partition was found at one of the slacks, which the message names.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> tradeoff = sg.fairness_tradeoff(nx.karate_club_graph(), 2, groups="club")
    >>> tradeoff.cuts == sorted(tradeoff.cuts, reverse=True)
    True
    """
    require_fairness(groups, representation, "fairness_tradeoff")
    given = list(slacks) if isinstance(slacks, Iterable) else []
    if not given:
        raise InvalidInput(f"slacks must list numbers from 0 to 1, not {slacks!r}.")
    steps = sorted({read_fraction("Each of slacks", slack) for slack in given})
    rng = read_seed(seed)
    with report_progress("Partitioning", progress), limit_blas_threads():
        call = read_call(
            G, read_graph(G, weight), k=k, objective=objective, min_size=min_size,
            max_size=max_size, constraints=list_constraints(constraints), effort=effort,
            groups=groups, representation=representation, missing=missing,
        )  # fmt: skip
        # A slack of 1 gives the unconstrained cut.
        each_slacks = [
            Slacks((x,) * len(call.labellings), x)
            for x in sorted({*steps, Fraction(1)})
        ]
        request = replace(call.request, slacks=each_slacks)
        call = call._replace(request=request)
        outcomes = solve(request, rng)
        partitions = [
            build_partition(call, *x) for x in zip(each_slacks, outcomes, strict=True)
        ]
    warn_of_rounding(call, outcomes[: len(steps)], stacklevel=2)
    partitions = _make_monotonic(call, outcomes, partitions)
    unconstrained_cut, partitions = partitions[-1].score, partitions[: len(steps)]
    each_labels, k = [x.labels for x in partitions], request.k
    balances = gaps = None
    if call.labellings:
        balances = [
            min(
                compute_min_balance(
                    count_contingency(labels, x.codes, (k, len(x.names)))
                )
                for x in call.labellings
            )
            for labels in each_labels
        ]
    if (matrix := request.representation) is not None:
        gaps = [compute_representation_gap(matrix, labels, k) for labels in each_labels]
    volume = float(request.adjacency.data.sum()) or 1.0
    return FairnessTradeoff(
        [float(step) for step in steps],
        [x.score for x in partitions],
        balances,
        gaps,
        partitions,
        objective,
        unconstrained_cut,
        [
            float(compute_cluster_cuts(request.adjacency, x, k).sum()) / volume
            for x in each_labels
        ],
    )


def _make_monotonic(
    call: Call, outcomes: list[Outcome], partitions: list[Partition]
) -> list[Partition]:
    """Let each slack keep a smaller one's partition, if that has a lower cut."""
    indices = list(range(len(partitions)))
    # Rounded counts can be cheaper and less fair than a larger slack's strict ones.
    # The fairer partition then serves both.
    for later in reversed(range(len(indices))):
        slacks, kept = call.request.slacks[later], indices[later]
        for position, index in enumerate(indices[:later]):
            if partitions[index].score < partitions[kept].score and len(
                outcomes[index].rounded_groups
            ):
                is_unfair, is_kept_unfair = (
                    mark_unfair_groups(call, slacks, outcomes[x].labels)
                    for x in (index, kept)
                )
                if (is_unfair & ~is_kept_unfair).any():
                    indices[position] = kept
    results = [partitions[index] for index in indices]
    for later in range(1, len(results)):
        if results[later - 1].score < results[later].score:
            results[later] = results[later - 1]
    return results
