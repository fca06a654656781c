"""Partition a GraphML file fairly, report on it, and save the graph and a picture."""

import argparse
from pathlib import Path

import networkx as nx

import specgraph as sg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path, help="a GraphML file")
parser.add_argument("attribute", help="the node attribute that holds the groups")
parser.add_argument("-k", type=int, help="the number of clusters (default: suggested)")
parser.add_argument("--slack", type=float, default=0.2)
options = parser.parse_args()

graph_file = Path(f"{options.file.stem}-clusters.graphml")
picture_file = graph_file.with_suffix(".png")
for output in (graph_file, picture_file):
    if output.exists():
        parser.error(f"{output} exists already; move or delete it first")

original = nx.read_graphml(options.file)
if nx.get_node_attributes(original, "fair_cluster"):
    parser.error("the nodes have an attribute fair_cluster already; rename it first")
# NetworkX leaves a file's default values off the nodes and edges that they apply to.
for _, data in original.nodes(data=True):
    data.update(original.graph["node_default"] | data)
for _, _, data in original.edges(data=True):
    data.update(original.graph["edge_default"] | data)
G = sg.symmetrize(original) if original.is_directed() else original

groups = {"groups": options.attribute, "missing": "ignore"}
try:
    k = options.k or max(sg.suggest_k(G), 2)
    partition = sg.fair_partition(G, k, slack=options.slack, **groups)
except (sg.InvalidInput, sg.Infeasible) as error:
    parser.error(str(error))
print(sg.fairness_report(G, partition, slack=options.slack, **groups))

partition.annotate(original, "fair_cluster")
nx.write_graphml(original, graph_file)
sg.draw_partition(G, partition, **groups).figure.savefig(picture_file, dpi=200)
print(f"\nWrote {graph_file} and {picture_file}")
