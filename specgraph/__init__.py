"""Spectral graph partitioning for NetworkX, with guaranteed fairness."""

# SciPy imports this module, which fails once the main thread has ended. Importing it
# now lets a thread that outlives the main one resolve the lazy imports.
import concurrent.futures.thread  # noqa: F401

# The rest is lazy, so that a program loads only the parts that it calls.
lazy from specgraph.constraints import (
    CannotLink,
    Connected,
    FixedNodes,
    MeanBounds,
    MinNeighbors,
    MustLink,
    SumBounds,
)
lazy from specgraph.drawing.charts import draw_spectrum, draw_sweep, draw_tradeoff
lazy from specgraph.drawing.comparison import draw_comparison
lazy from specgraph.drawing.embedding import draw_embedding
lazy from specgraph.drawing.fairness import draw_composition, draw_fairness
lazy from specgraph.drawing.layout import compute_layout, partition_layout
lazy from specgraph.drawing.matrix import draw_matrix
lazy from specgraph.drawing.network import draw_node_values, draw_partition
lazy from specgraph.errors import (
    FairnessWarning,
    Infeasible,
    InvalidInput,
    NotConverged,
)
lazy from specgraph.graphs.array_graph import ArrayGraph
lazy from specgraph.graphs.components import (
    DepthFirstSearch,
    connected_components,
    depth_first_search,
)
lazy from specgraph.graphs.directed import symmetrize
lazy from specgraph.graphs.generators import fair_sbm, representation_sbm
lazy from specgraph.graphs.matrices import (
    adjacency_matrix,
    degree_matrix,
    group_matrix,
    incidence_matrix,
    indicator_matrix,
    laplacian_matrix,
    representation_operator,
)
lazy from specgraph.graphs.similarity import (
    epsilon_graph,
    inverse_distance_graph,
    knn_graph,
)
lazy from specgraph.metrics.comparison import PartitionComparison, compare_partitions
lazy from specgraph.metrics.cuts import (
    conductance,
    cut_density,
    cut_weight,
    links,
    normalized_cut,
    ratio_cut,
    volume,
)
lazy from specgraph.metrics.fairness import (
    average_balance,
    group_balance,
    individual_balance,
    representation_gap,
)
lazy from specgraph.metrics.groups import merge_rare_groups
lazy from specgraph.metrics.report import FairnessReport
lazy from specgraph.metrics.reporting import fairness_report
lazy from specgraph.metrics.summary import PartitionSummary, describe_partition
lazy from specgraph.partitioning.communities import find_communities
lazy from specgraph.partitioning.partitions import (
    fair_partition,
    refine_partition,
    spectral_partition,
)
lazy from specgraph.partitioning.tradeoff import FairnessTradeoff, fairness_tradeoff
lazy from specgraph.results import Partition
lazy from specgraph.spectral.clustering import KMeans, kmeans, spectral_clustering
lazy from specgraph.spectral.eigengap import suggest_k
lazy from specgraph.spectral.spectra import (
    Spectrum,
    cut_lower_bound,
    fiedler_value,
    fiedler_vector,
    spectrum,
)
lazy from specgraph.sweep.cuts import SweepCut, sweep_cut
lazy from specgraph.sweep.local import find_local_cluster

__version__ = "0.1.0"

__all__ = [
    "ArrayGraph",
    "CannotLink",
    "Connected",
    "DepthFirstSearch",
    "FairnessReport",
    "FairnessTradeoff",
    "FairnessWarning",
    "FixedNodes",
    "Infeasible",
    "InvalidInput",
    "KMeans",
    "MeanBounds",
    "MinNeighbors",
    "MustLink",
    "NotConverged",
    "Partition",
    "PartitionComparison",
    "PartitionSummary",
    "Spectrum",
    "SumBounds",
    "SweepCut",
    "adjacency_matrix",
    "average_balance",
    "compare_partitions",
    "compute_layout",
    "conductance",
    "connected_components",
    "cut_density",
    "cut_lower_bound",
    "cut_weight",
    "degree_matrix",
    "depth_first_search",
    "describe_partition",
    "draw_comparison",
    "draw_composition",
    "draw_embedding",
    "draw_fairness",
    "draw_matrix",
    "draw_node_values",
    "draw_partition",
    "draw_spectrum",
    "draw_sweep",
    "draw_tradeoff",
    "epsilon_graph",
    "fair_partition",
    "fair_sbm",
    "fairness_report",
    "fairness_tradeoff",
    "fiedler_value",
    "fiedler_vector",
    "find_communities",
    "find_local_cluster",
    "group_balance",
    "group_matrix",
    "incidence_matrix",
    "indicator_matrix",
    "individual_balance",
    "inverse_distance_graph",
    "kmeans",
    "knn_graph",
    "laplacian_matrix",
    "links",
    "merge_rare_groups",
    "normalized_cut",
    "partition_layout",
    "ratio_cut",
    "refine_partition",
    "representation_gap",
    "representation_operator",
    "representation_sbm",
    "spectral_clustering",
    "spectral_partition",
    "spectrum",
    "suggest_k",
    "sweep_cut",
    "symmetrize",
    "volume",
]
