"""One ordinary call of every public function that takes a graph.

The tests of the common rules and the benchmark run through these, so a new function
joins them by being public.
"""

import inspect
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

import specgraph as sg


class Inputs(NamedTuple):
    """Values for the arguments of these names."""

    k: int
    partition: Any
    groups: Any
    representation: Any
    S: list
    T: list
    min_size = 7

    @property
    def partitions(self):
        return [self.partition, self.groups]

    @property
    def values(self):
        return np.arange(len(self.groups)) - 1.5

    @property
    def sources(self):
        return self.S[:1]

    @classmethod
    def of(cls, G):
        nodes = list(range(G.shape[0]) if hasattr(G, "shape") else G)
        n = len(nodes)
        rows = np.arange(n)
        R = sparse.eye_array(n, k=1, format="csr") if n > 1 else np.zeros((n, n))
        if not hasattr(G, "shape"):
            R = nx.path_graph(nodes, nx.DiGraph)
        halves = (2 * rows >= n).astype(int)
        return cls(2, halves, rows % 2, R, nodes[: (n + 1) // 2], nodes[n // 3 :])


FUNCTIONS = {
    name: function
    for name in sg.__all__
    if inspect.isfunction(function := getattr(sg, name))
}
# Optional arguments without which a call would be refused, or be of no interest.
_EXTRA_ARGUMENTS = {
    "fair_partition": ["groups"],
    "fairness_report": ["groups", "representation"],
    "fairness_tradeoff": ["groups"],
}


def get_parameters(name):
    return inspect.signature(FUNCTIONS[name]).parameters


def _create_caller(name):
    required = [
        p for p, spec in get_parameters(name).items() if spec.default is spec.empty
    ]
    required = required[1:] + _EXTRA_ARGUMENTS.get(name, [])

    def call(G, inputs=None, **options):
        inputs = inputs or Inputs.of(G)
        return FUNCTIONS[name](G, **{p: getattr(inputs, p) for p in required} | options)

    return call


CALLS = {
    name: _create_caller(name) for name in FUNCTIONS if "G" in get_parameters(name)
}


# Drawing is slow, so one drawing function stands for all in tests of input formats.
def omit_most_drawing(names):
    return [x for x in names if not x.startswith("draw_") or x == "draw_matrix"]


def list_functions_with(parameter):
    """Return the names of the graph functions that have `parameter`."""
    return [name for name in CALLS if parameter in get_parameters(name)]
