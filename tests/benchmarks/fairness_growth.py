"""Time and memory of the fairness functions as clusters and groups multiply."""

from functools import partial

import numpy as np

import specgraph as sg
from tests.benchmarks.cases import generate_matrix, is_selected, print_row, selection
from tests.benchmarks.inputs import measure_seconds
from tests.benchmarks.spectral import measure_traced_megabytes


def fairness_growth():
    """Seconds and traced MB at two sizes, and the ratios of each."""
    rng = np.random.default_rng(selection["seed"])

    def build_call(function, node_count, k, group_count):
        A = generate_matrix("mesh", 3 * node_count)
        labels, groups = (rng.integers(x, size=A.shape[0]) for x in (k, group_count))
        return partial(
            function, A, k if function is sg.fair_partition else labels, groups=groups
        )

    tenfold, more_clusters = (
        ((10_000, 100, 100), (100_000, 1000, 100)),
        ((100_000, 975, 100), (100_000, 1025, 100)),
    )
    cases = {
        "fairness_report, tenfold": (sg.fairness_report, *tenfold),
        "fairness_report, 5% more clusters": (sg.fairness_report, *more_clusters),
        "group_balance, tenfold": (
            sg.group_balance,
            (20_000, 8000, 8000),
            (200_000, 80_000, 80_000),
        ),
        "fair_partition, tenfold": (sg.fair_partition, *tenfold),
        "fair_partition, 5% more clusters": (sg.fair_partition, *more_clusters),
        "fair_partition, 5% more groups": (
            sg.fair_partition,
            (100_000, 10, 63),
            (100_000, 10, 66),
        ),
    }
    for name in filter(is_selected, cases):
        function, *each_arguments = cases[name]
        calls = [build_call(function, *x) for x in each_arguments]
        seconds = [measure_seconds(call, 0.3) for call in calls]
        sizes = list(map(measure_traced_megabytes, calls))
        print_row(name, *seconds, *sizes, seconds[1] / seconds[0], sizes[1] / sizes[0])
