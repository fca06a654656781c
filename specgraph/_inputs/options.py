"""Check the scalar arguments."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
from scipy import sparse

from specgraph._inputs.columns import convert_to_floats
from specgraph._types import Floats, Seed
from specgraph.errors import InvalidInput

# The most numbers that one dense array may hold: 2 GiB of float64. A solver keeps
# several such arrays.
MAX_DENSE_ENTRIES = 2**28
# NetworkX needs about 350 bytes for a weighted edge, so this is 7 GB.
MAX_BUILT_EDGES = 20_000_000


def read_integer(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return an integer within the bounds, which are inclusive."""
    if high is not None and high < low:
        raise InvalidInput(f"The input is empty or too small for any value of {name}.")
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_integer or value < low or (high is not None and value > high):
        bounds = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise InvalidInput(f"{name} must be an integer {bounds}, not {value!r}.")
    return int(value)


def read_number(
    name: str, value: Any, low: float, high: float = math.inf, *, above: bool = False
) -> float:
    """Return a finite number within the bounds, or strictly `above` the lower."""
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    number = convert_to_floats([value]).item() if is_number else math.nan
    if not (low <= number <= high and number < math.inf) or (above and number == low):
        bounds = f"above {low:g}" if above else f"of at least {low:g}"
        bounds += f" and at most {high:g}" if high < math.inf else ""
        raise InvalidInput(f"{name} must be a number {bounds}, not {value!r}.")
    return number


def read_fraction(name: str, value: Any) -> Fraction:
    """Return a number from 0 to 1 as it was written: 0.2 is exactly a fifth."""
    read_number(name, value, 0, 1)
    return Fraction(str(value))


def check_choice(name: str, value: Any, choices: Any) -> None:
    """Require one of the strings of the ``Literal`` alias `choices`."""
    allowed = get_args(choices.__value__)
    if not isinstance(value, str) or value not in allowed:
        names = ", ".join(map(repr, allowed))
        raise InvalidInput(f"{name} must be one of {names}, not {value!r}.")


def read_seed(seed: Seed) -> np.random.Generator:
    """Return a generator. NumPy's global state is never used."""
    if isinstance(seed, np.random.RandomState):
        return np.random.default_rng(seed.randint(2**31 - 1, size=4))
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    if isinstance(seed, Integral) and not isinstance(seed, bool) and seed >= 0:
        return np.random.default_rng(int(seed))
    raise InvalidInput(
        "seed must be a non-negative integer, a NumPy Generator or RandomState, or "
        f"None, not {seed!r}."
    )


def check_limit(quantity: str, value: int, limit: int, advice: str) -> None:
    """Reject a request before the work. `quantity` quotes the caller's arguments."""
    if value > limit:
        raise InvalidInput(
            f"{quantity} = {value:,} exceeds the limit of {limit:,}. {advice}"
        )


def check_edge_count(what: str, edges: float, advice: str) -> None:
    """Reject a graph that NetworkX could not hold."""
    if edges > MAX_BUILT_EDGES:
        raise InvalidInput(
            f"{what} would have about {edges:,.0f} edges, past the limit of "
            f"{MAX_BUILT_EDGES:,}. {advice}"
        )


def read_points(points: Any, name: str = "points") -> Floats:
    """Return finite points as the rows of a float64 array. Numbers are 1-D points."""
    if sparse.issparse(points):
        raise InvalidInput(f"{name} must be dense, not sparse. Pass its toarray().")
    try:
        array = np.asarray(points)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"found {array.dtype}")
        array = array.astype(np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{name} must be rows of real numbers: {error}.") from None
    if np.ma.is_masked(points):
        array[np.ma.getmaskarray(points)] = np.nan
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.shape[1]:
        raise InvalidInput(
            f"{name} must have one row per point, not shape {array.shape}."
        )
    finite = np.isfinite(array).all(axis=1)
    if not finite.all():
        raise InvalidInput(
            f"Point {np.argmin(finite)} has a missing, NaN or infinite coordinate."
        )
    return array
