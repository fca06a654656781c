"""Check the partitioner's outcome, and turn it into a result, an error or a warning."""

import reprlib
import warnings

import numpy as np

from specgraph._arrays.group_bounds import FREELY_ROUNDED, GroupBounds, Groups
from specgraph._partitioner import Outcome, Slacks
from specgraph._types import Bools, Ints
from specgraph.constraints.checking import Checker, Violation
from specgraph.errors import FairnessWarning, Infeasible
from specgraph.partitioning._requests import Call
from specgraph.results import Partition

_MAX_GROUPS_NAMED = 5


def build_partition(call: Call, slacks: Slacks, outcome: Outcome) -> Partition:
    """Return the outcome's partition if the checker accepts it, or raise Infeasible."""
    request, labels, origins = call.request, outcome.labels, call.request.initial_labels
    notes = []
    if outcome.binding_min_size:
        notes.append(f"the automatic size floor of {outcome.binding_min_size} binds")
    if outcome.auto_max_size:
        notes.append(f"automatic max_size={outcome.auto_max_size}")
    partition = Partition(
        request.nodes,
        labels,
        request.compute_score(labels),
        f"{request.objective} cut",
        "; ".join(notes),
        cluster_names=call.cluster_names,
        moved_rows=None
        if origins is None
        else np.flatnonzero((origins >= 0) & (origins != labels)),
        disconnected_count=outcome.disconnected_count,
    )
    checker = Checker(
        partition.labels, call.cluster_names or range(request.k), request.nodes
    )
    violations = [
        (requirement.source, violation)
        for requirement in (*request.size_limits, *request.requirements)
        if (violation := checker.find_violation(requirement))
    ]
    if violation := _check_groups(call, slacks, outcome):
        violations.append(("groups", violation))
    if violations:
        is_proven = outcome.is_proven and not outcome.is_feasible
        raise Infeasible(
            _describe_failure(call, slacks, violations, is_proven),
            is_proven=is_proven,
            best_partition=partition
            if np.bincount(labels, minlength=request.k).all()
            else None,
            violated_constraints=[source for source, _ in violations],
        )
    return partition


def mark_unfair_groups(
    call: Call, slacks: Slacks, labels: Ints, rounded_groups: Ints | None = None
) -> Bools:
    """Mark the groups that are outside their bounds, or in an unlabeled cluster."""
    groups, k = Groups(call.request.group_codes), call.request.k
    bounds = GroupBounds.make_strict(groups, slacks.groups)
    counts, labeled = groups.count_members(labels, k)
    is_missing = (labeled == 0).any(axis=0)[groups.attributes] & (bounds.modes == 0)
    if rounded_groups is not None:
        bounds.modes[rounded_groups] = FREELY_ROUNDED
        is_missing &= groups.totals >= k
    return np.asarray(bounds.mark_violations(counts, labeled).any(axis=0) | is_missing)


def _check_groups(call: Call, slacks: Slacks, outcome: Outcome) -> Violation | None:
    if not call.labellings:
        return None
    is_unfair = mark_unfair_groups(call, slacks, outcome.labels, outcome.rounded_groups)
    if not is_unfair.any():
        return None
    name = _name_groups(call, np.flatnonzero(is_unfair)[:1])[0]
    return Violation(
        int(is_unfair.sum()), f"the share of the group {name} is out of bounds"
    )


def _describe_failure(
    call: Call,
    slacks: Slacks,
    violations: list[tuple[object, Violation]],
    is_proven: bool,
) -> str:
    request = call.request
    names = [
        x if isinstance(x, str) else repr(x)
        for x in (y.source for y in request.requirements)
    ]
    names += ["min_size"] * int(request.min_sizes.max() > 1)
    names += ["max_size"] * int(request.max_sizes.min() < request.n)
    if call.labellings:
        values = ", ".join(f"{float(x):g}" for x in dict.fromkeys(slacks.groups))
        subject = "every attribute of groups" if len(call.labellings) > 1 else "groups"
        names.append(f"{subject} at slack {values}")
    goal = f"into k={request.k} clusters"
    demands = " and ".join(names)
    details = "".join(
        f"\n- {source if isinstance(source, str) else repr(source)}: {violation}"
        for source, violation in violations
    )
    if is_proven:
        summary, advice = (
            f"No partition {goal} satisfies {demands}.",
            "Relax a constraint.",
        )
    else:
        summary = (
            f"The search found no partition {goal} that satisfies {demands}, "
            "although one may exist."
        )
        advice = f"Raise effort above {request.effort:g}, or relax a constraint."
    return f"{summary} {advice} The least violating partition found has:{details}"


def _name_groups(call: Call, indices: Ints) -> list[str]:
    groups = [(x, index) for x in call.labellings for index in range(len(x.names))]
    return [
        reprlib.repr(x.names[index])
        + f" of {x.attribute!r}" * bool(x.attribute)
        + f" ({x.sizes[index]} in all)"
        for x, index in map(groups.__getitem__, indices)
    ]


def warn_of_rounding(call: Call, outcomes: list[Outcome], stacklevel: int) -> None:
    """Name the groups whose bounds whole nodes could not meet, in one warning."""
    masks = [
        mark_unfair_groups(call, slacks, outcome.labels)
        for slacks, outcome in zip(call.request.slacks, outcomes, strict=False)
        if len(outcome.rounded_groups)
    ]
    indices = np.flatnonzero(np.any(masks, axis=0))
    if not len(indices):
        return
    names = _name_groups(call, indices[:_MAX_GROUPS_NAMED])
    if len(indices) > _MAX_GROUPS_NAMED:
        names.append(f"and {len(indices) - _MAX_GROUPS_NAMED} more")
    subject = "the group" if len(indices) == 1 else f"{len(indices)} groups:"
    warnings.warn(
        f"Whole nodes cannot meet the bounds in k={call.request.k} clusters for "
        f"{subject} {', '.join(names)}.\nA count that is out of bounds is less than "
        "one node from exact proportion. To avoid this, lower k, raise slack or use "
        "merge_rare_groups.",
        FairnessWarning,
        stacklevel + 1,
    )
