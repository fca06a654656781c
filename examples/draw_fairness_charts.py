"""Chart a fair partition's composition and bounds, and what fairness costs."""

import matplotlib.pyplot as plt
import networkx as nx

import specgraph as sg

G = nx.karate_club_graph()
report = sg.fairness_report(G, sg.fair_partition(G, 3, groups="club"), groups="club")

figure, axes = plt.subplots(3, figsize=(6.4, 7), layout="constrained")
sg.draw_composition(report, ax=axes[0])
sg.draw_fairness(report, ax=axes[1])
for k in (2, 3):
    tradeoff = sg.fairness_tradeoff(G, k, groups="club")
    sg.draw_tradeoff(tradeoff, label=f"k = {k}", ax=axes[2])

assert len(axes[2].lines) == 2
