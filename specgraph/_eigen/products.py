"""Threaded products with tall blocks of vectors."""

import math
from collections.abc import Callable
from functools import partial
from itertools import batched, chain
from typing import Any

import numpy as np

from specgraph._runtime import (
    PREFETCH_DISTANCE,
    Kernel,
    checkpoint,
    get_thread_count,
    parallel_map,
    prefetch,
    split_rows,
)
from specgraph._types import Floats, Ints

# A chunk of eight float32 columns fits the L2 cache.
_CHUNK_ROWS = 12288


def apply_laplacian(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    scale: Floats,
    x: Floats,
    out: Floats,
    factors: tuple[float, float, float],
) -> None:
    """Set ``out = a * scale * (L @ x) + b * x + c * out`` for the `factors` a, b, c."""
    checkpoint()
    typed_factors = np.array(factors, x.dtype)
    kernel = partial(
        _apply_laplacian_rows(True),
        indptr,
        indices,
        weights,
        scale,
        x,
        out,
        typed_factors,
    )
    parallel_map(lambda rows: kernel(*rows), split_rows(indptr, 1 + x.shape[1] // 8))


@partial(Kernel, fastmath={"contract"})
def _apply_laplacian_rows(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    scale: Floats,
    x: Floats,
    out: Floats,
    factors: Floats,
    start: int,
    stop: int,
) -> None:
    # Each edge contributes w * (x_i - x_j). Unlike D @ x - W @ x, that keeps its
    # relative accuracy on nearly constant vectors.
    a, b, c = factors[0], factors[1], factors[2]
    zero = a - a
    for i in range(start, stop):
        for column in range(x.shape[1]):
            previous = c * out[i, column] if c else zero  # `out` may be uninitialized.
            out[i, column] = b * x[i, column] + previous
        row_scale = a * scale[i]
        end = indptr[i + 1] - 1
        # Four edges at a time, padded with weight 0, share one pass over the row.
        for e0 in range(indptr[i], end + 1, 4):
            e1, e2, e3 = min(e0 + 1, end), min(e0 + 2, end), min(e0 + 3, end)
            j0, j1, j2, j3 = indices[e0], indices[e1], indices[e2], indices[e3]
            for upcoming in range(
                e0 + 2 * PREFETCH_DISTANCE, e0 + 2 * PREFETCH_DISTANCE + 4
            ):
                prefetch(x, indices[min(upcoming, len(indices) - 1)])
            w0 = row_scale * weights[e0]
            w1 = (row_scale if e1 > e0 else zero) * weights[e1]
            w2 = (row_scale if e2 > e1 else zero) * weights[e2]
            w3 = (row_scale if e3 > e2 else zero) * weights[e3]
            for column in range(x.shape[1]):
                value = x[i, column]
                out[i, column] += (
                    w0 * (value - x[j0, column]) + w1 * (value - x[j1, column])
                ) + (w2 * (value - x[j2, column]) + w3 * (value - x[j3, column]))


def map_row_chunks[R](function: Callable[[slice], R], n: int) -> list[R]:
    """Apply `function` to chunks of rows that fit the cache, on all threads.

    The chunks do not depend on the number of threads, so neither does the rounding.
    """
    chunks = [slice(start, start + _CHUNK_ROWS) for start in range(0, n, _CHUNK_ROWS)]
    if len(chunks) <= 2:
        return [function(chunk) for chunk in chunks]
    batch_size = math.ceil(len(chunks) / get_thread_count())
    batches = list(batched(chunks, batch_size, strict=False))
    results = parallel_map(lambda batch: list(map(function, batch)), batches)
    return list(chain.from_iterable(results))


def sum_row_chunks(function: Callable[[slice], Floats], n: int) -> Floats:
    """Return the float64 sum of `function` over the chunks of rows."""
    total: Floats = np.sum(map_row_chunks(function, n), axis=0, dtype=np.float64)
    return total


def compute_inner_products(x: Floats, y: Floats) -> Floats:
    """Return ``x.T @ y`` as float64."""
    return sum_row_chunks(lambda rows: x[rows].T @ y[rows], len(x))


def allocate_block(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Floats:
    """Return a block that starts on a cache line, so that no row spans two."""
    length = math.prod(shape) * dtype.itemsize
    memory = np.empty(length + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + length].view(dtype).reshape(shape)


def draw_random_block(
    mass: Floats,
    width: int,
    rng: np.random.Generator,
    dtype: type[np.floating] = np.float32,
) -> Floats:
    """Return columns that are isotropic under the masses."""
    block = (rng.random((len(mass), width), np.float32) - 0.5).astype(dtype, copy=False)
    # The cap keeps the squares finite.
    block *= np.minimum(mass**-0.5, np.finfo(dtype).max ** 0.5 / 20).astype(dtype)[
        :, None
    ]
    return block


def combine_blocks(
    blocks: list[Floats], coefficients: Floats, addend: Floats | None = None
) -> Floats:
    """Return ``hstack(blocks) @ coefficients + addend``, in the type of the blocks."""
    first = blocks[0]
    ends = np.cumsum([block.shape[1] for block in blocks])
    parts = np.split(np.ascontiguousarray(coefficients, first.dtype), ends[:-1])
    out = allocate_block((len(first), coefficients.shape[1]), first.dtype)

    def fill_chunk(rows: slice) -> None:
        np.matmul(first[rows], parts[0], out=out[rows])
        for block, part in zip(blocks[1:], parts[1:], strict=True):
            out[rows] += block[rows] @ part
        if addend is not None:
            out[rows] += addend[rows]

    map_row_chunks(fill_chunk, len(out))
    return out


def subtract_combination(out: Floats, x: Floats, coefficients: Floats) -> None:
    """Subtract ``x @ coefficients`` from `out`."""
    coefficients = np.ascontiguousarray(coefficients, x.dtype)

    def update_chunk(rows: slice) -> None:
        out[rows] -= np.dot(x[rows], coefficients)

    map_row_chunks(update_chunk, len(x))


def transform_block(x: Floats, coefficients: Floats) -> None:
    """Replace `x` by its product with a square matrix."""
    coefficients = np.ascontiguousarray(coefficients, x.dtype)

    def update_chunk(rows: slice) -> None:
        x[rows] = x[rows] @ coefficients

    map_row_chunks(update_chunk, len(x))


def compute_residuals(
    products: Floats, vectors: Floats, values: Floats, out: Floats
) -> Floats:
    """Return ``products - vectors * values`` in `out`, which may be `products`."""
    # NumPy is slow to repeat a short row, so it is tiled.
    factors = np.tile(values.astype(out.dtype), (min(_CHUNK_ROWS, len(out)), 1))

    def fill_chunk(rows: slice) -> None:
        scaled = vectors[rows] * factors[: len(out[rows])]
        np.subtract(products[rows], scaled, out=out[rows])

    map_row_chunks(fill_chunk, len(out))
    return out
