import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg
from tests import oracles
from tests.strategies import graphs

SCORES = {
    "density": sg.cut_density,
    "conductance": sg.conductance,
    "ratio": lambda G, S: sg.ratio_cut(G, [S, set(G) - S]),
    "normalized": lambda G, S: sg.normalized_cut(G, [S, set(G) - S]),
}
objectives = st.sampled_from(list(SCORES))


@given(graphs(30, spread=12), objectives)
def test_the_profile_scores_every_prefix(G, objective):
    cut = sg.sweep_cut(G, objective=objective)
    expected = [
        SCORES[objective](G, set(cut.order[:size])) for size in range(1, len(G))
    ]
    assert cut.profile.tolist() == pytest.approx(expected, rel=1e-12, abs=0)
    assert cut.score == pytest.approx(min(expected), rel=1e-12, abs=0)
    assert set(cut.order[: cut.prefix_size]) in cut.communities


@given(graphs(8), objectives)
def test_no_cut_is_below_the_bound(G, objective):
    sides = (
        {v for v, label in zip(G, labels, strict=True) if label}
        for labels in oracles.partitions(len(G), 2)
    )
    best = min(SCORES[objective](G, S) for S in sides)
    assert sg.sweep_cut(G, objective=objective).lower_bound <= best * (1 + 1e-9)


@given(graphs(40, spread=6), objectives)
def test_the_score_lies_between_the_bounds(G, objective):
    cut = sg.sweep_cut(G, objective=objective)
    assert cut.lower_bound <= cut.score <= cut.upper_bound


def test_upper_bounds_match_networkx_eigenvalues():
    G = nx.karate_club_graph()
    value, mu = nx.laplacian_spectrum(G)[1], nx.normalized_laplacian_spectrum(G)[1]
    by_size = 2 * np.sqrt(2 * value * max(d for _, d in G.degree(weight="weight")))
    actual = [sg.sweep_cut(G, objective=objective).upper_bound for objective in SCORES]
    expected = [by_size, np.sqrt(2 * mu), by_size, 2 * np.sqrt(2 * mu)]
    assert actual == pytest.approx(expected)


def test_no_upper_bound_if_the_best_prefix_is_excluded():
    G = nx.lollipop_graph(12, 4)
    assert sg.sweep_cut(G, min_size=4).upper_bound == sg.sweep_cut(G).upper_bound
    assert sg.sweep_cut(G, min_size=6).upper_bound is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, range(1, 8)),
        ({"min_size": 4}, range(4, 5)),
        ({"min_volume": 4}, range(2, 6)),
        ({"min_size": 3, "min_volume": 4}, range(3, 6)),
    ],
)
def test_allowed_prefix_sizes(options, expected):
    cut = sg.sweep_cut(nx.lollipop_graph(4, 4), -np.arange(8), **options)
    assert cut.allowed_prefix_sizes == expected
    assert cut.prefix_size in expected


def test_the_edge_objective_is_refused():
    with pytest.raises(sg.InvalidInput, match=r"objective must be .* not 'edge'"):
        sg.sweep_cut(nx.path_graph(4), objective="edge")


def test_repr_reports_disconnected_sides():
    assert "disconnected" not in repr(sg.sweep_cut(nx.path_graph(4)))
    cut = sg.sweep_cut(nx.path_graph(4), [0, 1, 1, 0], min_size=2)
    assert "1 cluster is disconnected" in repr(cut)


def test_format_1_pickles_get_the_new_attributes():
    path = Path(__file__).parents[1] / "fixtures" / "format_1.pickle"
    [cut] = [x for x in pickle.loads(path.read_bytes()) if isinstance(x, sg.SweepCut)]
    assert cut.upper_bound is None
    assert cut.allowed_prefix_sizes == range(1, len(cut))


def test_known_sweeps():
    assert (
        sg.sweep_cut(nx.lollipop_graph(4, 6), objective="conductance").score == 1 / 11
    )
    assert sg.sweep_cut(nx.path_graph(6), objective="normalized").order == list(
        range(6)
    )
    G = nx.karate_club_graph()
    mu = sg.fiedler_value(G, laplacian="random_walk")
    bounds = [sg.sweep_cut(G, objective=objective).lower_bound for objective in SCORES]
    assert bounds == pytest.approx(
        [sg.fiedler_value(G), mu / 2, sg.fiedler_value(G), mu]
    )


def test_balance_thresholds():
    G = nx.lollipop_graph(12, 4)
    assert sg.sweep_cut(G).sizes == [12, 4]
    assert min(sg.sweep_cut(G, min_size=6).sizes) >= 6
    assert (
        min(sg.volume(G, S) for S in sg.sweep_cut(G, min_volume=40).communities) >= 40
    )
    for options in ({"min_size": 9}, {"min_volume": 71}):
        with pytest.raises(sg.Infeasible, match="Lower"):
            sg.sweep_cut(G, **options)


def test_a_given_vector():
    G, values = nx.path_graph("abcd"), [1, 3, 2, 0]
    by_node = dict(zip("abcd", values, strict=True))
    nx.set_node_attributes(G, by_node, "x")
    for vector in (values, np.array(values, np.uint8), by_node, "x"):
        cut = sg.sweep_cut(G, vector)
        assert cut.order == list("bcad") and cut.lower_bound is cut.upper_bound is None
    with pytest.raises(sg.InvalidInput, match="node 'b'"):
        sg.sweep_cut(G, [1, np.nan, 2, 0])
