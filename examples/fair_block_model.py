"""After Kleindessner et al.: plain clustering finds the groups, FairSC the blocks."""

from collections import Counter

import specgraph as sg

G = sg.fair_sbm(2000, 5, 5, (0.4, 0.3, 0.2, 0.1), seed=0)


def purity(partition, attribute):
    """Give the share of nodes that have their cluster's commonest value."""
    values = [Counter(G.nodes[v][attribute] for v in c) for c in partition.communities]
    return sum(max(counts.values()) for counts in values) / len(G)


for name, partition, finds in (
    ("plain clustering", sg.spectral_clustering(G, 5), "group"),
    ("FairSC", sg.spectral_clustering(G, 5, groups="group"), "block"),
    ("fair_partition", sg.fair_partition(G, 5, groups="group"), "block"),
):
    blocks, groups = purity(partition, "block"), purity(partition, "group")
    print(f"{name:16}  agrees with blocks {blocks:.0%}, with groups {groups:.0%}")
    assert purity(partition, finds) > 0.98
