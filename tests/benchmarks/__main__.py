"""Run the benchmarks: python -m tests.benchmarks [section ...] [--only TEXT]."""

import argparse
import warnings

import numpy as np

import specgraph as sg
from tests.benchmarks import (
    analysis,
    cases,
    constraints,
    edge_cut,
    fairness_growth,
    graphs,
    inputs,
    layout,
    quality,
    scale,
    spectral,
    speed,
)

SECTIONS = {
    section.__name__: section
    for section in (
        quality.fair_cut,
        quality.plain_cut,
        quality.recovery,
        quality.individual,
        quality.effort,
        edge_cut.edge_cut_default,
        edge_cut.edge_cut_fast,
        edge_cut.edge_cut_bisections,
        edge_cut.edge_cut_many_clusters,
        constraints.districts,
        constraints.many_districts,
        constraints.school_classes,
        constraints.planted_constraints,
        constraints.fewest_moves,
        constraints.large_constraints,
        constraints.looser_sizes,
        speed.clustering,
        speed.fair,
        speed.metis,
        speed.fiedler,
        speed.pipeline,
        speed.basics,
        speed.functions,
        spectral.spectral_functions,
        spectral.spectral_growth,
        spectral.neighbor_graphs,
        spectral.choosing_k,
        spectral.estimator,
        analysis.communities,
        analysis.fair_communities,
        analysis.local_clusters,
        analysis.locality,
        analysis.analysis_interfaces,
        inputs.read_edge_tables,
        inputs.read_networkx,
        inputs.read_large_matrix,
        inputs.compare_containers,
        fairness_growth.fairness_growth,
        scale.first_use,
        scale.karate,
        scale.growth,
        scale.huge,
        scale.representation,
        layout.layout,
        layout.large_layout,
        layout.drawing,
    )
}


def warm_up():
    """Load every kernel, so that no timing includes that."""
    for kind in (graphs.mesh, graphs.block_model):
        A = kind(20_000, np.random.default_rng(0))
        sg.fair_partition(A, 3, groups=np.arange(A.shape[0]) % 2, slack=0)
        sg.spectral_clustering(A, 3)
        sg.fiedler_value(A)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--only", default="", help="a pattern that cases must match")
    parser.add_argument("--seed", type=int, default=0, help="for the random graphs")
    arguments = parser.parse_args()
    cases.selection.update(pattern=arguments.only, seed=arguments.seed)
    warnings.simplefilter("ignore", sg.FairnessWarning)
    warm_up()
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}: {SECTIONS[name].__doc__}", flush=True)
        SECTIONS[name]()


if __name__ == "__main__":
    main()
