"""FairSpectralClustering within scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import specgraph as sg
from specgraph.estimators import FairSpectralClustering

X, BLOBS = make_blobs(120, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
GROUPS = np.where(np.arange(120) % 4 == 0, BLOBS > 0, BLOBS == 0).astype(int)


def compute_balance(labels, groups):
    return sg.group_balance(np.zeros((120, 120)), labels, groups)


@pytest.mark.parametrize("affinity", ["nearest_neighbors", "rbf"])
def test_check_estimator(affinity):
    check_estimator(FairSpectralClustering(3, affinity=affinity), on_skip=None)


@pytest.mark.parametrize(
    ("affinity", "samples"),
    [
        ("nearest_neighbors", X),
        ("nearest_neighbors", sparse.csr_array(X)),
        ("rbf", X),
        ("precomputed", kneighbors_graph(X, 8)),
    ],
)
def test_plain_and_fair_labels(affinity, samples):
    model = FairSpectralClustering(3, affinity=affinity, slack=0.1, random_state=0)
    assert adjusted_rand_score(BLOBS, model.fit_predict(samples)) == 1
    assert compute_balance(model.labels_, GROUPS) < 0.7
    labels = model.fit_predict(samples, sensitive_features=GROUPS)
    assert compute_balance(labels, GROUPS) >= 0.9


@pytest.mark.parametrize(
    "features",
    [
        ["ab"[group] for group in GROUPS],
        pd.Series(GROUPS, index=np.arange(120)[::-1], dtype="category"),
        pl.Series(GROUPS),
        GROUPS[:, None],
    ],
)
def test_sensitive_features_are_matched_by_position(features):
    model = FairSpectralClustering(3, random_state=0)
    expected = model.fit_predict(X, sensitive_features=GROUPS)
    assert (model.fit_predict(X, sensitive_features=features) == expected).all()


def test_each_column_has_the_guarantee():
    table = pd.DataFrame({"first": GROUPS, "second": np.where(BLOBS == 1, "x", "y")})
    labels = FairSpectralClustering(3, random_state=0).fit_predict(
        X, sensitive_features=table
    )
    assert min(compute_balance(labels, table[name]) for name in table) >= 0.8


def test_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        model = FairSpectralClustering(3, random_state=0)
        model.set_fit_request(sensitive_features=True)
        pipeline = make_pipeline(StandardScaler(), model)
        labels = pipeline.fit_predict(X, sensitive_features=GROUPS)
    assert compute_balance(labels, GROUPS) >= 0.8


@pytest.mark.parametrize(
    ("parameters", "features", "message"),
    [
        ({"affinity": "cosine"}, None, "affinity"),
        ({"affinity": "precomputed"}, None, "square"),
        ({"n_clusters": 121}, None, "n_clusters"),
        ({}, GROUPS[1:], "120 samples"),
        ({}, [None, *GROUPS[1:]], "missing"),
    ],
)
def test_invalid_input(parameters, features, message):
    with pytest.raises(sg.InvalidInput, match=message):
        FairSpectralClustering(**parameters).fit(X, sensitive_features=features)
