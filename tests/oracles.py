"""Slow, plain and exact versions of the definitions, to hold the library against."""

import dataclasses
import subprocess
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

import specgraph as sg


def partitions(n, k, labels=()):
    """Yield every split of n nodes into exactly k clusters, once."""
    used = max(labels, default=-1) + 1
    if len(labels) == n:
        yield from [labels] * (used == k)
    elif k - used <= n - len(labels):
        for label in range(min(used + 1, k)):
            yield from partitions(n, k, (*labels, label))


def cut(W, labels, objective="normalized"):
    labels, total = np.asarray(labels), 0.0
    for label in set(labels.tolist()):
        inside = labels == label
        mass = W[inside].sum() if objective == "normalized" else inside.sum()
        total += W[inside][:, ~inside].sum() / mass if mass else 0
    return total


def unfair_groups(labels, groups, slack, rounding=False):
    """Name the groups outside their bounds in some cluster. None is no group."""
    keep = 1 - Fraction(str(slack))
    known = [(c, s) for c, s in zip(labels, groups, strict=True) if s is not None]
    counts, sizes = Counter(known), Counter(c for c, _ in known)
    unfair = set()
    for group, total in Counter(s for _, s in known).items():
        for cluster, size in sizes.items():
            due, count = Fraction(total * size, len(known)), counts[cluster, group]
            if not (due * keep <= count and count * keep <= due) and not (
                rounding and abs(count - due) < 1
            ):
                unfair.add(group)
    return unfair


def gap(R, labels):
    inside = np.eye(max(labels) + 1)[list(labels)]
    shares, degrees = inside.mean(axis=0), R.sum(axis=1, keepdims=True)
    off = np.abs(R @ inside - degrees * shares).sum()
    return off and off / (2 * (1 - shares @ shares) * degrees.sum())


def with_warnings(function, *arguments, **options):
    """Return a call's result, and the messages of its fairness warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sg.FairnessWarning)
        result = function(*arguments, **options)
    return result, [str(w.message) for w in caught if w.category is sg.FairnessWarning]


def as_sets(partition):
    return {frozenset(nodes) for nodes in getattr(partition, "communities", partition)}


def plain(result):
    """Turn any result into nested lists of values that compare with ==."""
    if isinstance(result, sg.Partition):
        return [result.labels.tolist(), result.score]
    if isinstance(result, sg.PartitionSummary):
        return plain([result.modularity, result.clusters, result.nodes | {"node": 0}])
    if isinstance(result, LinearOperator):
        result = result @ np.eye(result.shape[1])
    if sparse.issparse(result):
        result = result.toarray()
    if isinstance(result, np.ndarray):
        return plain(result.tolist()) if result.dtype == object else result.tolist()
    if isinstance(result, sg.ArrayGraph):
        result = result.to_networkx()
    if isinstance(result, nx.Graph):
        return nx.to_numpy_array(result).tolist()
    if dataclasses.is_dataclass(result):
        return [plain(getattr(result, f.name)) for f in dataclasses.fields(result)]
    if isinstance(result, Mapping):
        return [plain(value) for value in result.values()]
    if isinstance(result, list):
        return [plain(value) for value in result]
    if isinstance(result, Axes):
        return describe_axes(result)
    return result


def describe_axes(ax):
    """Return the geometry and colours of every marker, edge, bar and image."""
    parts = [image.get_array() for image in ax.images]
    parts += [patch.get_path().vertices for patch in ax.patches]
    parts += [patch.get_patch_transform().get_matrix() for patch in ax.patches]
    for collection in ax.collections:
        collection.update_scalarmappable()
        # Absolute widths and opacities depend on the space that the labels leave.
        widths = np.ravel(collection.get_linewidth())
        parts += [collection.get_offsets(), (widths / (widths.max() or 1)).round(9)]
        parts += [collection.get_facecolor()[:, :3], collection.get_edgecolor()[:, :3]]
        parts += [path.vertices for path in collection.get_paths()]
    return [np.asarray(part).tolist() for part in parts]


def run_python(code, *, timeout=180, **options):
    """Run code in a new interpreter, and return what it did."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=timeout, **options
    )
    assert done.returncode == 0, done.stderr
    return done
