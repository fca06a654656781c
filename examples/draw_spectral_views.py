"""Draw one graph's Fiedler vector, embedding, matrix and spectrum."""

import matplotlib.pyplot as plt
import networkx as nx

import specgraph as sg

G = nx.random_partition_graph([40, 30, 20], 0.3, 0.015, seed=1)
partition = sg.spectral_partition(G, 3)
pos = sg.compute_layout(G)

figure, axes = plt.subplots(2, 2, figsize=(7.2, 6), layout="constrained")
sg.draw_node_values(
    G, sg.fiedler_vector(G), pos=pos, label="Fiedler vector", ax=axes[0, 0]
)
sg.draw_embedding(G, partition, with_edges=True, legend=False, ax=axes[0, 1])
sg.draw_matrix(G, partition, legend=False, ax=axes[1, 0])
sg.draw_spectrum(sg.spectrum(G, 12, laplacian="random_walk"), ax=axes[1, 1])

assert axes[1, 1].get_legend().get_texts()[0].get_text() == "eigengap after 3"
