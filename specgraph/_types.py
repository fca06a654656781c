"""Type aliases shared by the whole package."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal, Protocol

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse


class ArrayGraphLike(Protocol):
    """The type of `specgraph.ArrayGraph`, which this layer cannot import."""

    _arrays: Any


type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]

type Csr = sparse.csr_array[Any, tuple[int, int]]
type NxGraph = nx.Graph[Any]

type GraphLike = (
    NxGraph | ArrayGraphLike | sparse.sparray | sparse.spmatrix | NDArray[Any]
)
type LabelsLike = str | Mapping[Any, Hashable] | Iterable[Any]
type Weight = str | Callable[[Any, Any, dict[str, Any]], Any] | None
type Seed = int | np.random.Generator | np.random.RandomState | None
type Missing = Literal["error", "ignore"]
type Objective = Literal["normalized", "ratio"]
type PartitionObjective = Literal["normalized", "ratio", "edge"]
type Slack = float | Mapping[str, float]
type Laplacian = Literal["unnormalized", "random_walk", "symmetric"]
