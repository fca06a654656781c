"""Draw the README's figure. Pass the file to write, or get plain_beside_fair.png."""

import sys

import networkx as nx

import specgraph as sg

G = nx.karate_club_graph()
plain = sg.spectral_partition(G, 2)
fair = sg.fair_partition(G, 2, groups="club")

axes = sg.draw_comparison(G, {"plain": plain, "fair": fair}, groups="club")
path = sys.argv[1] if len(sys.argv) > 1 else "plain_beside_fair.png"
axes[0, 0].figure.savefig(path, dpi=130)

assert sg.group_balance(G, fair, "club") >= 0.8 > sg.group_balance(G, plain, "club")
