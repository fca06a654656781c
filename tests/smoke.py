"""Check an installation without extras. Run it as a script, outside the checkout."""

import sys
from pathlib import Path

import networkx as nx

import specgraph as sg

assert Path(sg.__file__).is_relative_to(sys.prefix), sg.__file__
for name in sg.__all__:
    getattr(sg, name)  # Resolves the lazy import.

G = nx.karate_club_graph()
partition = sg.fair_partition(sg.ArrayGraph(G), 2, groups="club")
assert sg.group_balance(G, partition, "club") >= 0.8
sg.draw_partition(G, partition, groups="club").figure.savefig("partition.png")
assert Path("partition.png").stat().st_size

# This graph is large enough to need a compiled kernel.
assert sg.depth_first_search(nx.path_graph(10**5)).finish[0] == 2 * 10**5
