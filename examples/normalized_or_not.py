"""Where degrees vary widely, unnormalized clustering cuts off outliers.

This is Example 9.1 of Shen's thesis: three overlapping clouds of 1,000 points.
"""

import numpy as np

import specgraph as sg

rng = np.random.default_rng(0)
clouds = [(1, 0.75), (-1, 0.5), (0, 0.75)]
points = np.vstack([rng.normal(center, spread, (1000, 2)) for center, spread in clouds])
G = sg.epsilon_graph(points, 1)

normalized = sg.spectral_clustering(G, 3)
unnormalized = sg.spectral_clustering(G, 3, laplacian="unnormalized")
print("normalized:  ", normalized.sizes)
print("unnormalized:", unnormalized.sizes)

assert min(normalized.sizes) > 500
assert min(unnormalized.sizes) < 10
