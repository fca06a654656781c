"""Draw territories on a map, from each node's longitude and latitude."""

import networkx as nx
import numpy as np

import specgraph as sg

towns = np.random.default_rng(0).uniform((4, 58), (16, 62), (600, 2))
G = sg.knn_graph(towns * (0.5, 1), 6)  # At 60° north, a degree east is half as long.
nx.set_node_attributes(G, {i: {"lon": x, "lat": y} for i, (x, y) in enumerate(towns)})
partition = sg.spectral_partition(G, 8)

ax = sg.draw_partition(
    G, partition, pos=("lon", "lat"), geographic=True, cluster_labels=True
)

assert round(ax.get_aspect(), 1) == 2
