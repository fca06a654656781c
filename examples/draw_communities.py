"""Draw a partition with sizes by degree, and names for the main characters."""

import networkx as nx

import specgraph as sg

G = nx.les_miserables_graph()
partition = sg.spectral_partition(G, 6)
names = {node: node for node, degree in G.degree if degree >= 15}

ax = sg.draw_partition(G, partition, node_size="degree", with_labels=names)

assert {text.get_text() for text in ax.texts} == set(names)
