"""The constraint objects, and how their arguments are read."""

import dataclasses
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import specgraph as sg

CONSTRAINTS = [
    sg.SumBounds("revenue", tolerance=0.05),
    sg.SumBounds(np.arange(1000), min=[1, 2]),
    sg.MeanBounds(pd.Series(range(1000)), max=3),
    sg.FixedNodes(dict.fromkeys(range(1000), 0)),
    sg.MustLink(iter([{1, 2}, [3, 4]])),
    sg.CannotLink("team"),
    sg.MinNeighbors(2, graph=nx.path_graph(1000, nx.DiGraph)),
    sg.Connected(),
]


@pytest.mark.parametrize("constraint", CONSTRAINTS)
def test_constraints_are_small_frozen_values(constraint):
    copy = pickle.loads(pickle.dumps(constraint))
    assert copy == constraint and hash(copy) == hash(constraint)
    assert CONSTRAINTS.count(constraint) == 1
    assert repr(copy).startswith(type(constraint).__name__) and len(repr(copy)) < 80
    with pytest.raises(dataclasses.FrozenInstanceError):
        constraint.values = None


def test_later_changes_to_an_argument_do_not_reach_the_constraint():
    values = np.ones(4)
    bounds = sg.SumBounds(values, max=2)
    values[:] = 9
    assert sg.spectral_partition(nx.path_graph(4), 2, constraints=bounds).sizes == [
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: sg.SumBounds("x"), "needs either"),
        (lambda: sg.SumBounds("x", max=1, tolerance=0.1), "needs either"),
        (lambda: sg.SumBounds("x", tolerance=-1), "tolerance"),
        (lambda: sg.MeanBounds("x", min=np.nan), "min of MeanBounds"),
        (lambda: sg.MeanBounds("x", max="3"), "max of MeanBounds"),
        (lambda: sg.MustLink([1, 2]), "1 is not a set"),
        (lambda: sg.CannotLink(["ab", "cd"]), "'ab' is not a set"),
        (lambda: sg.CannotLink({"a": "b"}), "no effect"),
        (lambda: sg.SumBounds("x", tolerance=5), "a fraction"),
        (lambda: sg.FixedNodes([1, 2]), "mapping"),
        (lambda: sg.MinNeighbors(1.5), "count"),
        (lambda: sg.Connected, "must list objects"),
        (lambda: sg.SumBounds({"a": 1, "b": -1, "c": 1}, max=9), "node 'b'"),
        (lambda: sg.MeanBounds([1, 2, np.inf], max=9), "node 'c'"),
        (lambda: sg.MeanBounds({"a": 1, "c": 1}, max=9), "node 'b'"),
        (lambda: sg.SumBounds([1, 1, 1], max=[2, 2, 2]), "3 numbers, but k=2"),
        (lambda: sg.FixedNodes({"a": 2}), "node 'a' in cluster 2"),
        (lambda: sg.FixedNodes({"z": 0}), "'z'"),
        (lambda: sg.MustLink([("a", "z")]), "'z'"),
        (lambda: sg.CannotLink("team"), "team"),
        (lambda: sg.MinNeighbors(graph=nx.DiGraph([("a", "z")])), "'z'"),
    ],
)
def test_invalid_arguments_are_named(build, message):
    with pytest.raises(sg.InvalidInput, match=message):
        sg.spectral_partition(nx.path_graph("abc"), 2, constraints=[build()])


def test_an_attribute_gives_the_sets():
    G = nx.path_graph(8)
    nx.set_node_attributes(G, {0: "x", 7: "x", 3: "y", 4: "y"}, "family")
    together = sg.spectral_partition(G, 2, constraints=[sg.MustLink("family")])
    apart = sg.spectral_partition(G, 2, constraints=[sg.CannotLink("family")])
    assert together[0] == together[7] and together[3] == together[4]
    assert apart.communities == [{0, 1, 2, 3}, {4, 5, 6, 7}]
    with pytest.raises(sg.InvalidInput, match="overwrite"):
        sg.spectral_partition(G, constraints=[sg.MustLink("family")], store_as="family")


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_sum_may_miss_its_bound_by_a_rounding_error(scale):
    bounds = sg.SumBounds(np.array([0.1, 0.2, 0.3]) * scale, max=0.3 * scale)
    assert sg.spectral_partition(nx.path_graph(3), 2, constraints=[bounds]).sizes == [
        2,
        1,
    ]


def test_the_report_shows_each_constraint():
    G = nx.path_graph(["<a>", "b", "c", "d"])
    constraints = [
        sg.Connected(),
        sg.SumBounds([True, False, False, False], min=1),
        sg.MeanBounds([1, 2, 3, 4], min=2, max=3),
        sg.MustLink([("<a>", "b")]),
        sg.CannotLink([("<a>", "b")]),
        sg.MinNeighbors(),
        sg.FixedNodes({"b": "y"}),
    ]
    report = sg.fairness_report(G, np.array(list("xyxy")), constraints=constraints)
    assert [x.violation_count for x in report.constraints] == [2, 1, 0, 1, 0, 4, 0]
    assert "3 of 7 constraints satisfied" in str(report) and "1 below 1" in str(report)
    assert "<a>" in str(report) and "<a>" not in report._repr_html_()
