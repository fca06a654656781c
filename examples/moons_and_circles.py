"""k-means finds round clouds, and spectral clustering finds connected shapes."""

import matplotlib.pyplot as plt
import numpy as np

import specgraph as sg

rng = np.random.default_rng(0)
fractions = np.linspace(0, 1, 250)[:, None]
arc = np.hstack([np.cos(np.pi * fractions), np.sin(np.pi * fractions)])
ring = np.hstack([np.cos(2 * np.pi * fractions), np.sin(2 * np.pi * fractions)])
shapes = {"moons": [arc, [1, 0.4] - arc], "circles": [ring, 0.4 * ring]}
expected = np.repeat([0, 1], 250)

figure, rows = plt.subplots(2, 2, figsize=(11, 7), layout="constrained")
for (name, parts), axes in zip(shapes.items(), rows, strict=True):
    points = np.vstack(parts) + rng.normal(scale=0.05, size=(500, 2))
    G = sg.epsilon_graph(points, 0.3)
    labels_by_method = {"k-means": sg.kmeans(points, 2).labels}
    for laplacian in ("unnormalized", "symmetric", "random_walk"):
        labels_by_method[laplacian] = sg.spectral_clustering(
            G, 2, laplacian=laplacian
        ).labels
    for method, labels in labels_by_method.items():
        accuracy = max(np.mean(labels == expected), np.mean(labels != expected))
        print(f"{name}, {method}: {accuracy:.0%} correct")
        assert accuracy < 0.85 if method == "k-means" else accuracy == 1
    for ax, method in zip(axes, ("k-means", "random_walk"), strict=True):
        sg.draw_partition(G, labels_by_method[method], ax=ax).set_title(
            f"{name}, {method}"
        )
figure.savefig("moons_and_circles.png")

# The elbow rule: choose the k that gains much over k - 1, while k + 1 gains little.
clouds = np.vstack(
    [rng.normal(center, 0.6, (200, 2)) for center in ([0, 0], [5, 0], [2, 4])]
)
objectives = np.array([sg.kmeans(clouds, k).objective for k in range(1, 8)])
gains = objectives[:-1] / objectives[1:]
elbow = 2 + np.argmax(gains[:-1] / gains[1:])
print(f"objectives for k = 1 to 7: {objectives.round(2)}; the elbow is at {elbow}")
assert elbow == 3
