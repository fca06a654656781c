"""Real graphs, from the directory that SPECGRAPH_DATA names.

The default is shared/data beside the checkout.

Each graph is a directory with nodes.csv.gz (node, attributes), edges.csv.gz (source,
target) and sometimes representation.csv.gz. The data is not ours to distribute.
"""

import csv
import gzip
import os
from pathlib import Path

import networkx as nx
lazy import pytest

_DEFAULT_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"
DATA_DIRECTORY = Path(os.environ.get("SPECGRAPH_DATA", _DEFAULT_DIRECTORY))


def _read_rows(name, table):
    path = DATA_DIRECTORY / name / f"{table}.csv.gz"
    if not path.exists():
        pytest.skip(f"no data set {name}")
    with gzip.open(path, "rt") as file:
        yield from csv.DictReader(file)


def load(name, *, layer="edges", largest=False, create_using=nx.Graph):
    """Load a graph without weights, or only its largest component."""
    G = create_using()
    for row in _read_rows(name, "nodes"):
        G.add_node(int(row.pop("node")), **{k: v for k, v in row.items() if v})
    G.add_edges_from(
        (int(r["source"]), int(r["target"])) for r in _read_rows(name, layer)
    )
    if largest:
        G.remove_nodes_from(set(G) - max(nx.connected_components(G), key=len))
    return G
