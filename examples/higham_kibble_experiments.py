"""Higham and Kibble's three experiments, on points joined by inverse distances."""

import numpy as np

import specgraph as sg

rng = np.random.default_rng(0)


def draw_cloud(x, size):
    """Scatter points on a jittered grid, so that no two are very close."""
    grid = np.column_stack(divmod(np.arange(size), 7)) / 7
    return grid + rng.uniform(0, 0.05, (size, 2)) + np.array([x, 0])


def compute_vectors(G, laplacian):
    """Return the second and third eigenvectors."""
    return sg.spectrum(G, 3, laplacian=laplacian).vectors[:, 1:].T


def is_separating(vector, first, second):
    """Return whether some threshold puts the two sets of nodes on different sides."""
    a, b = vector[first], vector[second]
    return a.max() < b.min() or b.max() < a.min()


def is_localized(vector, nodes):
    """Return whether the vector is nearly constant away from these nodes."""
    rest = np.delete(vector, nodes)
    return np.abs(vector[nodes] - rest.mean()).min() > 3 * np.ptp(rest)


# Three clusters. The unnormalized vector is largest on the small, far one; the
# normalized vector makes two halves, and leaves the rest to the third.
G = sg.inverse_distance_graph(
    np.vstack([draw_cloud(0, 50), draw_cloud(6, 35), draw_cloud(10, 15)])
)
large, middle, small = np.r_[:50], np.r_[50:85], np.r_[85:100]
second, _ = compute_vectors(G, "unnormalized")
assert is_separating(second, large, middle) and is_separating(second, middle, small)
assert np.abs(second[small]).min() > np.abs(second[:85]).max()
second, third = compute_vectors(G, "random_walk")
assert len({*np.sign(second[50:])}) == 1 and second[0] * second[50] < 0
assert is_separating(third, middle, small)
print("Three clusters: the second and third normalized vectors find them together.")

# An outlier dominates the unnormalized Fiedler vector, but not the normalized one.
left, right = np.r_[:50], np.r_[50:99]
for x in (15, 40):
    G = sg.inverse_distance_graph(
        np.vstack([draw_cloud(0, 50), draw_cloud(3, 49), [[x, 0]]])
    )
    second, third = compute_vectors(G, "unnormalized")
    assert is_localized(second, [99]) and is_separating(third, left, right)
    assert is_separating(compute_vectors(G, "random_walk")[0], left, right)
print("Outliers: only the unnormalized Fiedler vector is localized on them.")

# One strong weight between the clusters does the opposite.
G = sg.inverse_distance_graph(np.vstack([draw_cloud(0, 50), draw_cloud(2.5, 50)]))
left, pair, right = np.r_[:49], [49, 50], np.r_[51:100]
for weight in (1e2, 1e3, 1e4):
    G.edges[pair]["weight"] = weight
    second, _ = compute_vectors(G, "unnormalized")
    assert is_separating(second, left, pair) and is_separating(second, pair, right)
    second, third = compute_vectors(G, "random_walk")
    is_dominated = is_localized(second, pair)
    assert is_dominated == (weight > 1e2)
    assert is_separating(third if is_dominated else second, left, right)
print("One strong weight: from 1,000 on, the normalized vector is localized there.")
