"""Why the Fiedler vector and the third eigenvector solve Higham and Kibble's problems.

Minimise ``y @ L @ y`` subject to ``y @ M @ y == 1`` and a balance threshold
``|y @ M @ e| <= limit``, where e is all ones, and M is I or D. In their notation the
limit is 2β / √n for I, and β / √(θn) for D.
"""

import networkx as nx
import numpy as np
from scipy import linalg

import specgraph as sg

G = nx.karate_club_graph()
W, L = sg.adjacency_matrix(G).toarray(), sg.laplacian_matrix(G).toarray()
rng = np.random.default_rng(0)

for laplacian, mass in (("unnormalized", np.ones(34)), ("random_walk", W.sum(axis=1))):
    spectrum = sg.spectrum(G, 3, laplacian=laplacian)
    _, second, third = spectrum.vectors.T
    total = mass.sum()

    for limit in np.sqrt(total) * np.array([0, 0.1, 0.5, 0.9]):
        y = limit / total + np.sqrt(1 - limit**2 / total) * second
        assert np.isclose(y @ (mass * y), 1) and np.isclose(y @ mass, limit)
        # No feasible vector near y or far from it does better.
        perturbed = (
            y + rng.normal(size=(5000, 34)) * np.geomspace(1e-4, 1, 5000)[:, None]
        )
        perturbed /= np.sqrt(perturbed**2 @ mass)[:, None]
        feasible = perturbed[np.abs(perturbed @ mass) <= limit]
        assert (((feasible @ L) * feasible).sum(axis=1) >= y @ L @ y - 1e-12).all()
        # The threshold only shifts and scales the vector, so the cut is the same.
        assert sg.sweep_cut(G, y) == sg.sweep_cut(G, second)

    # Weaken the edges that the Fiedler vector agrees with; the third replaces it.
    # Some weights turn negative, so this is no longer a graph that specgraph takes.
    strength = 2 * (spectrum.values[2] - spectrum.values[1])
    reweighted = W - strength * np.outer(mass * second, mass * second)
    _, vectors = linalg.eigh(
        np.diag(reweighted.sum(axis=1)) - reweighted, np.diag(mass)
    )
    assert np.isclose(abs(vectors[:, 1] @ (mass * third)), 1)
    print(f"{laplacian}: the closed form and the reweighting both hold")
