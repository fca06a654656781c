"""Requests past a limit are refused before any factorization."""

import numpy as np
import pytest

import specgraph as sg
from specgraph._eigen import pencil, representation
from tests.matrices import build_path


@pytest.mark.parametrize(
    ("node_count", "k", "options", "message"),
    [
        (200_000, 660, {}, "200,000 nodes × 660 .* 132,000,000 .* 67,108,864"),
        (10_001, 1300, {"groups": np.arange(10_001) % 3000}, "10,001 .* 10,000"),
        (10_001, 1300, {"representation": build_path(10_001), "rank": 9}, "10,000"),
        (9000, 2, {"groups": np.arange(9000) // 2}, "4,500 .* 4,000"),
        (9000, 2, {"representation": build_path(9000), "rank": 501}, "501.*4,000"),
    ],
)
def test_refusal_quotes_the_request(node_count, k, options, message, monkeypatch):
    monkeypatch.delattr(pencil, "Projector")
    monkeypatch.delattr(pencil.Pencil, "compute_null_vectors")
    monkeypatch.delattr(representation, "_find_largest_eigenpairs")
    with pytest.raises(sg.InvalidInput, match=message):
        sg.spectrum(build_path(node_count), k, **options)
