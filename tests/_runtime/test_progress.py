"""The progress bar."""

import sys
from types import SimpleNamespace

import networkx as nx
import pytest

import specgraph as sg
from specgraph._runtime import progress
from tests.oracles import run_python


def test_the_bar_waits_for_a_long_call_and_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_is_interactive", lambda: True)
    for delay, is_shown in ((1000, False), (0, True)):
        monkeypatch.setattr(progress, "_DELAY_SECONDS", delay)
        sg.spectral_partition(nx.karate_club_graph())
        assert ("Partitioning" in capsys.readouterr().err) == is_shown


@pytest.mark.parametrize("option", [None, True])
def test_stderr_needs_only_write_and_flush(option, monkeypatch):
    chunks = []
    for stream in (SimpleNamespace(write=chunks.append, flush=lambda: None), None):
        monkeypatch.setattr(sys, "stderr", stream)
        sg.spectral_partition(nx.path_graph(4), progress=option)
    assert ("Partitioning" in "".join(chunks)) == bool(option)


def test_the_bar_leaves_no_thread_and_no_start_method():
    run_python("""
        import multiprocessing, threading, networkx as nx, specgraph as sg
        sg.spectral_partition(nx.path_graph(4), progress=True)
        assert threading.active_count() == 1
        multiprocessing.set_start_method("spawn")
    """)
