"""Interpreted and compiled kernels, and the compile cache."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg
from specgraph._runtime import (
    Kernel,
)
from tests.oracles import run_python, with_warnings
from tests.strategies import graphs, groups_for, seeds

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's signals or limits"
)


@given(graphs(70), st.integers(2, 4), seeds, st.booleans())
def test_compiled_and_interpreted_kernels_agree(G, k, seed, has_representation):
    options = {
        "groups": groups_for(len(G), seed, 3),
        "representation": G if has_representation else None,
    }
    original_call, results = Kernel.__call__, []
    for mode in (
        lambda self, _: self._interpret,
        lambda self, _: original_call(self, True),
    ):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Kernel, "__call__", mode)
            results.append(
                with_warnings(sg.fair_partition, G, min(k, len(G)), **options)[0]
            )
    assert results[0] == results[1]


def test_small_graphs_import_no_numba_and_ignore_the_hash_seed():
    code = """
        import sys, networkx as nx, specgraph as sg
        G = nx.relabel_nodes(nx.karate_club_graph(), str)
        print(sg.fair_partition(G, 3, groups="club").labels)
        print(sg.spectral_clustering(G, 3).labels)
        print(sg.conductance(G, set(list(G)[:9])), sg.sweep_cut(G).order)
        assert not {"numba", "matplotlib", "tqdm"} & set(sys.modules)
    """
    first, second = (
        run_python(code, env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"
    )
    assert first.stdout == second.stdout


SEARCH = (
    "import networkx as nx, specgraph as sg\n"
    "print(sg.depth_first_search(nx.path_graph(10**5)).finish[0])"
)


def test_compilation_is_announced_once_and_a_damaged_cache_is_rebuilt(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (run_python(SEARCH, env=environment).stderr for _ in range(2))
    assert first.count("compiling") == 1 and not second
    for pattern in ("*.nbc", "*.nbi"):
        [path] = tmp_path.rglob(pattern)
        path.write_bytes(b"")
        process = run_python(SEARCH, env=environment)
        assert process.stdout == "200000\n" and "compiling" in process.stderr
        assert path.stat().st_size


@linux_only
def test_no_writable_cache(tmp_path):
    # Even root cannot make a directory where a file is.
    copy_package(tmp_path)
    (tmp_path / "specgraph" / "__pycache__").touch()
    unwritable = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], "/dev/null/x"
    )
    process = run_python(
        f"{SEARCH}; print(sg.__file__)", cwd=tmp_path, env=os.environ | unwritable
    )
    assert process.stdout.split() == [
        "200000",
        str(tmp_path / "specgraph" / "__init__.py"),
    ]


def copy_package(directory):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(
        Path(sg.__file__).parent, directory / "specgraph", ignore=ignore
    )


def test_the_package_runs_from_a_zip_file(tmp_path):
    copy_package(tmp_path / "source")
    archive = shutil.make_archive(tmp_path / "package", "zip", tmp_path / "source")
    environment = os.environ | {"PYTHONPATH": archive, "XDG_CACHE_HOME": str(tmp_path)}
    process = run_python(f"{SEARCH}; print(sg.__file__)", cwd=tmp_path, env=environment)
    assert process.stdout.startswith(f"200000\n{archive}")


def test_the_cache_follows_the_code_that_a_kernel_uses(tmp_path):
    package = copy_package(tmp_path)
    (package / "kernel.py").write_text(
        "from specgraph._runtime import Kernel\n"
        "from specgraph import dependency\n"
        "@Kernel\n"
        "def compute(pair): return dependency.scale(pair.a)\n"
    )
    dependency = (
        "from collections import namedtuple\n"
        "from specgraph._runtime import jit_inline\n"
        "Pair = namedtuple('Pair', 'a b'); pair = Pair(1, 2)\n"
        "FACTOR = 10; UNUSED = 0\n"
        "@jit_inline\n"
        "def scale(x): return FACTOR * x\n"
    )
    code = (
        "import sys, specgraph._runtime; sys.dont_write_bytecode = True\n"
        "from specgraph import kernel, dependency\n"
        "print(kernel.compute(True)(dependency.pair))"
    )
    for old, new, expected, compiles in (
        ("", "", 10, True),
        ("UNUSED = 0", "UNUSED = 1", 10, False),
        ("FACTOR = 10", "FACTOR = 20", 20, True),
        ("FACTOR * x", "FACTOR + x", 21, True),
        ("'a b'", "'b a'", 22, True),
        ("Pair", "Renamed", 22, True),
    ):
        dependency = dependency.replace(old, new)
        (package / "dependency.py").write_text(dependency)
        process = run_python(code, cwd=tmp_path)
        assert (int(process.stdout), "compiling" in process.stderr) == (
            expected,
            compiles,
        )


@linux_only
def test_fork_during_the_first_compilation(tmp_path):
    code = """
        import os, signal, threading, time, networkx as nx, specgraph as sg
        G, search = nx.path_graph(10**5), sg.depth_first_search
        thread, children = threading.Thread(target=search, args=[G]), []
        thread.start()
        while thread.is_alive() and len(children) < 4:
            time.sleep(0.15)
            children.append(os.fork())
            if not children[-1]:
                signal.alarm(120)
                os._exit(search(G).finish[0] != 200_000)
        assert children and not any(os.waitpid(pid, 0)[1] for pid in children)
    """
    run_python(code, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
