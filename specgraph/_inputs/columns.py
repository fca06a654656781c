"""Read one column: a sequence, or an array of NumPy, pandas, Polars or Arrow.

The libraries are recognized by their methods, so that none is imported.
"""

import struct
from collections import defaultdict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from itertools import count
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from specgraph._runtime import checkpoint
from specgraph._types import Floats, Ints

# A plain NumPy array of booleans or real numbers, or else a list of Python objects.
type Column = NDArray[Any] | list[Any]

_NUMBER_TYPES = (float, int, Real, Decimal, np.bool_)
_POLARS_TEXT = ("String", "Categorical", "Enum")
# This many Python objects stay in the cache between two passes over them.
_BATCH_SIZE = 8192
# Integers are encoded with a lookup table if it has at most this many slots for each.
_MAX_SLOTS_PER_VALUE = 2


def count_dimensions(values: Any) -> int:
    """Return the number of axes of an array or a table, and 1 for anything else."""
    return len(getattr(values, "shape", (0,)))


def convert_column(values: Any) -> Column:
    """Convert an iterable. A null or masked entry becomes a missing value."""
    numbers = _convert_to_numeric_array(values)
    return convert_to_list(values) if numbers is None else numbers


def convert_to_list(values: Any) -> list[Any]:
    """Return the elements of an iterable as Python objects."""
    for name in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, name):
            return list(getattr(values, name)())
    return list(values)


def _convert_to_numeric_array(values: Any) -> NDArray[Any] | None:
    """Return the array of a numeric column that has no nulls, or else None."""
    if not hasattr(values, "__array__") or np.ma.is_masked(values):
        return None
    # The first element decides, since converting text to an array is expensive.
    if np.asarray(values[:1] if len(values) else ()).dtype.kind not in "biuf":
        return None
    array = np.asarray(values)
    # NumPy holds integers with nulls as floats, which would round large ones.
    if array.dtype.kind == "f" and not isinstance(values, np.ndarray):
        return None if np.isnan(array).any() else array
    return array if array.dtype.kind in "biuf" else None


def convert_to_floats(values: Column) -> Floats:
    """Convert real numbers, and anything else to NaN. NumPy would parse "2"."""
    if isinstance(values, np.ndarray):
        return values.astype(np.float64, copy=False)
    if all(issubclass(kind, _NUMBER_TYPES) for kind in set(map(type, values))):
        try:  # Twice as fast as NumPy's conversion.
            return np.frombuffer(struct.pack(f"{len(values)}d", *values))
        except OverflowError, ValueError, struct.error:
            pass
    return np.fromiter(map(_convert_to_float, values), np.float64, len(values))


def _convert_to_float(value: Any) -> float:
    try:
        return float(value) if isinstance(value, _NUMBER_TYPES) else np.nan
    except OverflowError, ValueError:
        return np.nan


def get_element(values: Column, index: int) -> Any:
    """Return one element as a Python object."""
    return values.item(index) if isinstance(values, np.ndarray) else values[index]


def is_missing(value: Any) -> bool:
    """Return whether `value` is None, NaN, NaT or pandas.NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value.
        return True


def factorize(values: Any) -> tuple[Ints, list[Hashable]]:
    """Return int32 codes and the distinct values, in order of first appearance.

    ``distinct[codes[i]]`` is ``values[i]``; missing values are included. `values`
    must support slicing, and an unhashable element raises TypeError.
    """
    if not len(values):
        return np.zeros(0, np.int32), []
    if (numbers := _convert_to_numeric_array(values)) is not None:
        return _factorize_numbers(numbers)
    if hasattr(values, "factorize"):  # pandas
        codes, distinct = values.factorize(use_na_sentinel=False)
        return codes.astype(np.int32), convert_to_list(distinct)
    if hasattr(values, "dictionary_encode") and not values.type.num_fields:  # Arrow
        return _factorize_arrow(values)
    if hasattr(values, "replace_strict") and str(values.dtype).startswith(_POLARS_TEXT):
        distinct = values.unique(maintain_order=True)
        codes = values.replace_strict(distinct, np.arange(len(distinct)))
        return codes.to_numpy().astype(np.int32), distinct.to_list()
    code_by_value: dict[Hashable, int] = defaultdict(count().__next__)
    codes = np.empty(len(values), np.int32)
    for start, batch in _split_into_lists(values):
        # With a repeated key, itemgetter returns a tuple for a batch of one too.
        batch_codes = itemgetter(batch[0], *batch)(code_by_value)[1:]
        struct.pack_into(f"{len(batch)}i", codes.data, 4 * start, *batch_codes)
    return codes, list(code_by_value)


def _factorize_arrow(values: Any) -> tuple[Ints, list[Hashable]]:
    if hasattr(values.type, "index_type"):  # A dictionary, in an order of its own.
        values = values.cast(values.type.value_type)
    encoded = values.dictionary_encode("encode")
    if hasattr(encoded, "combine_chunks"):
        encoded = encoded.combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def _split_into_lists(values: Any) -> Iterator[tuple[int, list[Any]]]:
    for start in range(0, len(values), _BATCH_SIZE):
        checkpoint()
        yield start, convert_to_list(values[start : start + _BATCH_SIZE])


def _factorize_numbers(numbers: NDArray[Any]) -> tuple[Ints, list[Hashable]]:
    slot_count = _MAX_SLOTS_PER_VALUE * len(numbers)
    if numbers.dtype.kind != "f" and 0 <= numbers.min() <= numbers.max() < slot_count:
        slots = numbers.astype(np.intp, copy=False)
    else:
        slots = np.unique(numbers, return_inverse=True)[1]
    first_indices = find_first_indices(slots, int(slots.max()) + 1)
    first_indices = np.sort(first_indices[first_indices < len(slots)])
    code_by_slot = np.empty(slots.max() + 1, np.int32)
    code_by_slot[slots[first_indices]] = np.arange(len(first_indices))
    return code_by_slot[slots], numbers[first_indices].tolist()


def find_first_indices(codes: Ints, code_count: int) -> Ints:
    """Return the index of each code's first occurrence, or ``len(codes)`` for none."""
    first_indices = np.full(code_count, len(codes), np.int32)
    np.minimum.at(first_indices, codes, np.arange(len(codes), dtype=np.int32))
    return first_indices
