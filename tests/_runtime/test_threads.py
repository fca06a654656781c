"""Threads, processes and signals."""

import contextvars
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from threadpoolctl import (
    ThreadpoolController,
    threadpool_info,
    threadpool_limits,
)

import specgraph as sg
from specgraph._runtime import (
    blas,
    get_thread_count,
    limit_blas_threads,
    parallel_map,
    run_interruptibly,
)
from tests.benchmarks.graphs import block_model, mesh
from tests.oracles import run_python

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's signals or limits"
)


def run_job(seed):
    A = (block_model, mesh)[seed % 2](100_000, np.random.default_rng(seed))
    fair = sg.fair_partition(A, 4, groups=np.arange(A.shape[0]) % 3)
    return (
        fair.labels.tolist(),
        sg.spectral_clustering(A, 4).labels.tolist(),
        sg.fiedler_value(A),
    )


@pytest.fixture(scope="module")
def expected():
    return [run_job(0), run_job(1)]


def test_several_threads_at_once(expected):
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run_job, [0, 1, 0, 1])) == 2 * expected
    assert threadpool_info() == before


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
# The process of a pytest-xdist worker has a second thread, about which fork warns.
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_other_processes(method, expected):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(run_job, [0, 1]).get(180) == expected


@linux_only
def test_no_thread_outlives_a_call(expected):
    # In a new process, since pytest's workers have threads of their own.
    run_python("""
        import os, threading, warnings
        from tests._runtime.test_threads import run_job
        run_job(0)
        assert threading.active_count() == 1
        with warnings.catch_warnings(record=True, action="always") as caught:
            if not os.fork():
                os._exit(0)
        assert not caught, caught[0]
    """)


def test_a_thread_may_outlive_the_main_thread(expected):
    process = run_python("""
        import threading, networkx as nx, specgraph as sg
        def partition():
            threading.main_thread().join()
            G = nx.grid_2d_graph(150, 150)
            print(sg.spectral_partition(G, 4, progress=True).k)
            print(len(sg.fiedler_vector(G)))
        threading.Thread(target=partition).start()
    """)
    assert process.stdout.split() == ["4", "22500"], process.stderr


def test_a_workers_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0, 2, 3])
    with pytest.raises(ZeroDivisionError):
        run_interruptibly(lambda: 1 / 0)


def get_blas_thread_counts():
    """Ask OpenBLAS itself, since threadpoolctl reports the value to be restored."""
    libraries = ThreadpoolController().select(internal_api="openblas").lib_controllers
    if not libraries:
        pytest.skip("needs OpenBLAS")
    return {library._get_symbol("openblas_get_num_threads")() for library in libraries}


def test_blas_is_serial_under_the_callers_limit():
    def get_counts_in_call():
        with limit_blas_threads():
            return get_blas_thread_counts()

    with threadpool_limits(3), ThreadPoolExecutor(1) as pool:
        assert get_counts_in_call() == pool.submit(get_counts_in_call).result() == {1}
        assert get_blas_thread_counts() == {3}
        labels = sg.spectral_clustering(nx.hypercube_graph(8), 4)
    with threadpool_limits(1):
        assert sg.spectral_clustering(nx.hypercube_graph(8), 4) == labels


@pytest.mark.parametrize("limit", [1, 2])
def test_a_limit_set_during_another_threads_call_is_kept_and_restored(limit):
    call = limit_blas_threads()
    context = contextvars.copy_context()
    with threadpool_limits(3), ThreadPoolExecutor(1) as pool:
        pool.submit(context.run, call.__enter__).result()
        with threadpool_limits(limit):
            assert get_blas_thread_counts() == {1}
            pool.submit(context.run, call.__exit__, None, None, None).result()
            assert get_blas_thread_counts() == {limit}
        assert get_blas_thread_counts() == {3}


def test_a_thread_local_limit_is_set_in_every_worker(monkeypatch):
    class Library(threading.local):
        count = 4

        def get_num_threads(self):
            return self.count

        def set_num_threads(self, count):
            self.count = count

    library = Library()
    monkeypatch.setattr(blas, "_THREAD_LOCAL_LIBRARIES", [library])
    with limit_blas_threads():
        assert library.count == run_interruptibly(library.get_num_threads) == 1
    assert library.count == 4


def test_the_answer_does_not_depend_on_the_thread_count(expected, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert get_thread_count() == 1 and [run_job(0), run_job(1)] == expected


@linux_only
def test_ctrl_c_stops_the_workers_and_writes_nothing():
    # Uninterrupted, this call would take far longer than the timeout.
    run_python("""
        import os, signal, threading, networkx as nx, specgraph as sg
        signal.signal(signal.SIGINT, signal.default_int_handler)
        G = nx.barabasi_albert_graph(100_000, 4, seed=0)
        sg.spectral_partition(G, 2)
        threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            sg.spectral_partition(G, 20, effort=1000, store_as="cluster")
        except KeyboardInterrupt:
            assert not nx.get_node_attributes(G, "cluster")
            assert sg.spectral_partition(G, 2).k == 2
            assert threading.active_count() == 1
        else:
            raise SystemExit("not interrupted")
    """)


@linux_only
def test_ctrl_c_does_not_wait_for_a_library_call():
    run_python("""
        import os, signal, threading, pytest
        from specgraph._runtime import run_interruptibly
        signal.signal(signal.SIGINT, signal.default_int_handler)
        may_return, workers = threading.Event(), []
        def block():
            workers.append(threading.current_thread())
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            may_return.wait(60)
        with pytest.raises(KeyboardInterrupt):
            run_interruptibly(block)
        assert workers[0].is_alive()
        may_return.set()
        workers[0].join(60)
        assert not workers[0].is_alive()
    """)
