"""First use, growth with size, and memory. Each figure comes from a new process."""

import functools
import os
import subprocess
import sys
import tempfile
import textwrap
import timeit
from pathlib import Path

from scipy import sparse

import specgraph as sg
from tests.benchmarks import peers
from tests.benchmarks.cases import generate_matrix, is_selected, print_row
from tests.benchmarks.timing import time_call
from tests.calls import CALLS


def _measure(code, setup="", **environment):
    """Return the seconds that `code` takes, and the process's peak memory in GB."""
    script = "\n".join(
        [
            "import time",
            textwrap.dedent(setup),
            "start = time.perf_counter()",
            textwrap.dedent(code),
            "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]",
            "print(time.perf_counter() - start, int(peak) * 1024e-9)",
        ]
    )
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    return [float(word) for word in output.split()]


def first_use():
    """Seconds in a new process with an empty compile cache."""
    karate = """
        import networkx as nx, specgraph as sg
        sg.fair_partition(nx.karate_club_graph(), 2, groups="club")
    """
    large = """
        import networkx as nx, specgraph as sg
        G = nx.random_regular_graph(20, 5000, 0)
    """
    with tempfile.TemporaryDirectory() as cache:
        imports = min(
            _measure("import networkx, scipy.sparse.linalg")[0] for _ in range(5)
        )
        call = min(_measure(karate, NUMBA_CACHE_DIR=cache)[0] for _ in range(5))
        print_row("imports, karate call, ratio", imports, call, call / imports)
        for name in ("first large call", "the same in the next process"):
            print_row(
                name,
                _measure("sg.spectral_partition(G, 5)", large, NUMBA_CACHE_DIR=cache)[
                    0
                ],
            )


def karate():
    """Milliseconds on the karate club: in a new process, then with kernels loaded."""
    only_representation = "groups=None, representation=G"
    calls = {name: (name, "") for name in CALLS if not name.startswith("draw")} | {
        "fair_partition, k=4": ("fair_partition", "k=4"),
        "fair_partition, representation": ("fair_partition", "representation=G"),
        "fairness_tradeoff, k=4": ("fairness_tradeoff", "k=4"),
        "fairness_tradeoff, representation": ("fairness_tradeoff", only_representation),
        "fairness_tradeoff, both": ("fairness_tradeoff", "representation=G"),
        "fairness_tradeoff, both, k=4": ("fairness_tradeoff", "k=4, representation=G"),
    }
    for label, (name, options) in calls.items():
        setup = f"""
            import networkx as nx, specgraph as sg, timeit, warnings
            from tests.calls import CALLS, Inputs
            warnings.simplefilter("ignore")
            G = nx.karate_club_graph()
            inputs = Inputs.of(G)._replace(groups="club")
            def best():
                call = lambda: CALLS[{name!r}](G, inputs, {options})
                return min(timeit.repeat(call, number=1, repeat=5))
            fresh = best()
            sg.spectral_partition(nx.path_graph(1000))
            print(1000 * fresh, 1000 * best())
        """
        print_row(label, *_measure("", setup)[:2])


def _partition_saved(A, call):
    """Run `call` on the matrix A, loaded in a process whose kernels are ready."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "graph.npz"
        sparse.save_npz(path, A, compressed=False)
        setup = f"""
            import numpy as np, specgraph as sg
            from scipy import sparse
            from tests.benchmarks.graphs import block_model
            sg.spectral_partition(block_model(20_000, np.random.default_rng(0)), 2)
            A = sparse.load_npz({str(path)!r})
            groups = np.random.default_rng(0).integers(3, size=A.shape[0])
        """
        return min(_measure(call, setup) for _ in range(1 if A.nnz > 5e7 else 3))


def growth():
    """fair_partition, k=10, at 1 and 10 million edges: seconds, GB, their ratios."""
    for kind in filter(is_selected, ("block_model", "power_law", "mesh")):
        call = "sg.fair_partition(A, 10, groups=groups)"
        small, large = (
            _partition_saved(generate_matrix(kind, m), call) for m in (10**6, 10**7)
        )
        print_row(kind, *small, *large, large[0] / small[0], large[1] / small[1])


def huge():
    """fair_partition into 16 planted blocks, up to 100 million edges: seconds, GB."""
    for edge_count in (10**6, 10**7, 10**8):
        setup = f"""
            import numpy as np, resource, specgraph as sg
            from tests.benchmarks import graphs
            rng = np.random.default_rng(0)
            sg.spectral_partition(graphs.block_model(20_000, rng), 2)
            resource.setrlimit(resource.RLIMIT_DATA, (12 * 10**9,) * 2)
            A = graphs.regular_blocks({edge_count}, rng)
            groups = rng.integers(3, size=A.shape[0])
            open("/proc/self/clear_refs", "w").write("5")  # Resets the peak.
        """
        print_row(
            f"{edge_count:,} edges",
            *_measure("sg.fair_partition(A, 16, groups=groups)", setup),
        )


def representation():
    """Individual fairness from matrices."""
    A = generate_matrix("block_model", 10**6)
    # With the graph as its own R, fairness and the cut pull in opposite directions.
    plain = _partition_saved(A, "sg.spectral_partition(A, 10)")
    fair = _partition_saved(A, "sg.fair_partition(A, 10, representation=A)")
    print_row("million edges: plain s, fair s, GB", plain[0], *fair, fair[0] / plain[0])
    G, R = sg.representation_sbm(5000, 5, 40, (0.4, 0.3, 0.2, 0.1), seed=0)
    A = sg.adjacency_matrix(G)
    R = sg.adjacency_matrix(R) + sparse.eye_array(5000)
    actual = time_call(functools.partial(sg.fair_partition, A, 5, representation=R))
    # Not in a forked child, where OpenBLAS's threaded factorisations can deadlock.
    dense = timeit.timeit(functools.partial(peers.dense_nrepsc, A, 5, R), number=1)
    print_row(
        "n=5,000: specgraph, dense NRepSC, ratio",
        actual.seconds,
        dense,
        dense / actual.seconds,
    )
