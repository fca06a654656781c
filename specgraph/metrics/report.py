"""The fairness report, and how it is displayed."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, fields
from typing import Any

from specgraph.metrics._tables import (
    MAX_DISPLAYED_ROWS,
    Table,
    Tabulated,
    build_table,
    format_label,
)


@dataclass(frozen=True)
class GroupShare:
    """One group in one cluster, with the bounds on its share."""

    cluster: Hashable
    group: Hashable
    count: int
    share: float
    proportional: float
    low: float
    high: float
    within: bool
    balance: float


@dataclass(frozen=True)
class AttributeFairness:
    """The group fairness of one attribute. `worst` is the least balanced `shares`."""

    name: str
    group_balance: float
    average_balance: float
    without_group: int
    shares: list[GroupShare]
    worst: list[GroupShare]
    slack: float


@dataclass(frozen=True)
class ServedNode:
    """A node, its representatives, and how many would have to move to be fair."""

    node: Any
    representatives: int
    misplaced: float


@dataclass(frozen=True)
class IndividualFairness:
    """The representation gap beside that of shuffled labels, and the worst served."""

    gap: float
    shuffled_gap: float
    individual_balance: float
    worst: list[ServedNode]


@dataclass(frozen=True)
class ConstraintStatus:
    """Whether a constraint holds and, if not, how often it fails and the worst case."""

    name: str
    is_satisfied: bool
    violation_count: int
    description: str


@dataclass(frozen=True, repr=False)
class FairnessReport(Tabulated):
    """What `fairness_report` finds. It prints as tables, in HTML in a notebook.

    Attributes
    ----------
    clusters : list
        The clusters' labels.
    sizes : list of int
        Their numbers of nodes.
    normalized_cut, ratio_cut : float
        The partition's cuts.
    slack : float or dict
        What the bounds are for.
    attributes : list
        For each attribute, its ``name``, ``group_balance`` and ``average_balance``;
        the number of nodes ``without_group``;
        ``shares``, with each group's ``count``, ``share``, ``low`` and ``high`` bound
        in each cluster; and the ``worst`` of those.
    representation : object or None
        The ``gap``, the ``shuffled_gap``, the ``individual_balance`` and the ``worst``
        served nodes.
    constraints : list
        For each constraint, its ``name``, whether it ``is_satisfied``, its
        ``violation_count`` and a ``description`` of the worst violation.
    shares : dict
        The shares of all attributes as equal columns, as ``pandas.DataFrame`` takes
        them.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> report = sg.fairness_report(nx.karate_club_graph(), "club", groups="club")
    >>> report.sizes, report.attributes[0].group_balance
    ([17, 17], 0.0)
    """

    clusters: list[Hashable]
    sizes: list[int]
    normalized_cut: float
    ratio_cut: float
    slack: float | dict[str, float]
    attributes: list[AttributeFairness]
    representation: IndividualFairness | None
    constraints: list[ConstraintStatus]

    @property
    def shares(self) -> dict[str, list[Any]]:
        """A row for each attribute, cluster and group."""
        cells = [cell for each in self.attributes for cell in each.shares]
        columns = {"attribute": [x.name for x in self.attributes for _ in x.shares]}
        return columns | {
            x.name: [getattr(cell, x.name) for cell in cells]
            for x in fields(GroupShare)
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the report as nested dicts and lists of plain values.

        Examples
        --------
        >>> import networkx as nx, specgraph as sg
        >>> sg.fairness_report(nx.path_graph(4), [0, 0, 1, 1]).to_dict()["sizes"]
        [2, 2]
        """
        return asdict(self)

    def _build_tables(self) -> list[Table]:
        summary = (
            f"{len(self.sizes)} clusters of {sum(self.sizes)} nodes: normalized cut "
            f"{self.normalized_cut:.4g}, ratio cut {self.ratio_cut:.4g}"
        )
        tables = [build_table(summary, {"cluster": self.clusters, "size": self.sizes})]
        for attribute in self.attributes:
            tables += _build_attribute_tables(attribute)
        if self.representation:
            tables += _build_representation_tables(self.representation)
        if self.constraints:
            tables.append(_build_constraint_table(self.constraints))
        return tables


def _format_share(share: float, *others: float) -> str:
    """Format a percentage with enough digits to tell it from 0 and from `others`."""
    for digit_count in range(1, 10):
        text = f"{share:.{digit_count}%}"
        if all(x == share or f"{x:.{digit_count}%}" != text for x in (0, *others)):
            break
    return text


def _build_attribute_tables(attribute: AttributeFairness) -> list[Table]:
    violation_count = sum(not cell.within for cell in attribute.shares)
    caption = (
        f"{attribute.name}: group balance {attribute.group_balance:.3f}; "
        f"{violation_count or 'none'} of {len(attribute.shares)} shares outside the "
        f"bounds for slack {attribute.slack:g}"
    )
    if attribute.without_group:
        caption += f"; nodes with no group, not counted: {attribute.without_group}"
    if len(attribute.shares) > MAX_DISPLAYED_ROWS:
        caption += f" (the first {MAX_DISPLAYED_ROWS} rows; .shares has all)"
    rows = [["cluster", "group", "count", "share", "bounds", ""]]
    for cell in attribute.shares[:MAX_DISPLAYED_ROWS]:
        # Rounding must not make a share that is out of bounds look equal to one.
        limits = () if cell.within else (cell.low, cell.high)
        low, high = (
            _format_share(x, *[cell.share] * len(limits)) for x in (cell.low, cell.high)
        )
        mark = "too few" if cell.share < cell.proportional else "too many"
        share, names = (
            _format_share(cell.share, *limits),
            map(format_label, (cell.cluster, cell.group)),
        )
        rows.append(
            [
                *names,
                str(cell.count),
                share,
                f"{low} to {high}",
                "" if cell.within else mark,
            ]
        )
    return [Table(caption, rows)] + [
        Table(
            f"Worst served: {format_label(cell.group)} in cluster {cell.cluster}, with "
            f"{_format_share(cell.share, cell.proportional)} against "
            f"{_format_share(cell.proportional, cell.share)} of the graph"
        )
        for cell in attribute.worst[:1]
    ]


def _build_representation_tables(fairness: IndividualFairness) -> list[Table]:
    summary = (
        f"Representation gap {fairness.gap:.3f} "
        f"(shuffled labels: {fairness.shuffled_gap:.3f}), "
        f"individual balance {fairness.individual_balance:.3f}"
    )
    columns = {
        x.name: [getattr(node, x.name) for node in fairness.worst]
        for x in fields(ServedNode)
    }
    worst = build_table("Worst served nodes", columns, {"misplaced": "{:.1f}".format})
    return [Table(summary), worst] if fairness.worst else [Table(summary)]


def _build_constraint_table(statuses: list[ConstraintStatus]) -> Table:
    satisfied_count = sum(x.is_satisfied for x in statuses)
    rows = [
        [x.name, "satisfied" if x.is_satisfied else "violated", x.description]
        for x in statuses
    ]
    caption = f"{satisfied_count} of {len(statuses)} constraints satisfied"
    return Table(caption, [["constraint", "status", ""], *rows])
