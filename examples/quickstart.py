"""Split Zachary's karate club so that each cluster mixes its two factions."""

import networkx as nx

import specgraph as sg

G = nx.karate_club_graph()
plain = sg.spectral_partition(G, 2)
fair = sg.fair_partition(G, 2, groups="club", store_as="cluster")

for name, partition in (("plain", plain), ("fair", fair)):
    balance = sg.group_balance(G, partition, "club")
    print(
        f"{name:5}  normalized cut {partition.score:.3f}, group balance {balance:.2f}"
    )
print()
print(sg.fairness_report(G, "cluster", groups="club"))

assert sg.group_balance(G, fair, "club") >= 0.8 > sg.group_balance(G, plain, "club")
