"""Format the caller's names for a figure, and keep labels from overlapping."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from specgraph._arrays.text import escape_text
from specgraph._types import Floats
from specgraph.metrics._tables import format_label

# Text properties under which "$" and "_" are ordinary characters.
LITERAL: Mapping[str, Any] = frozendict(parse_math=False, usetex=False)
# The mean width of a character, as a fraction of the font size.
CHARACTER_WIDTH = 0.58
MAX_NAME_LENGTH = 28
# Where a label may be, in order of preference, in half-sizes from its point.
_DIRECTIONS = np.array(
    [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)], float
)
# A label off a corner is easily read as a neighbour's. It counts as this much overlap.
_DIAGONAL_PENALTY = 0.25
# Choosing offsets takes quadratic time; more labels all take the first direction.
_MAX_ARRANGED_LABELS = 300


def format_name(value: Any, max_length: int = MAX_NAME_LENGTH) -> str:
    """Format a node, cluster or group on one line: 2008.0 becomes "2008"."""
    is_integral = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return shorten_text(
        escape_text(format_label(int(value) if is_integral else value)), max_length
    )


def shorten_text(text: str, max_length: int) -> str:
    """Elide the middle of a long text, since names often differ only at their ends."""
    if len(text) <= max_length:
        return text
    tail_length = max_length // 2
    return f"{text[: max_length - tail_length - 1]}…{text[-tail_length:]}"


def format_category(value: Any, prefix: str) -> str:
    """Format a cluster or group, after `prefix` if it is a bare number or boolean."""
    name = format_name(value)
    is_bare = parse_number(value) is not None
    return f"{format_name(prefix)} {name}" if is_bare else name


def parse_number(value: Any) -> Any:
    """Return the number that `value` is or spells in digits, or else None."""
    if isinstance(value, str):
        is_numeral = value.removeprefix("-").replace(".", "", 1).isdecimal()
        return float(value) if is_numeral else None
    return value if isinstance(value, Real) else None


def get_sort_key(value: Any) -> tuple[bool, float, str]:
    """Return a key that sorts numbers by value, before other names alphabetically."""
    number = parse_number(value)
    return number is None, number or 0, str(value).casefold()


def format_percentage(fraction: float, significant_digits: int = 2) -> str:
    """Format a fraction so that only 0 reads "0%" and only 1 reads "100%"."""
    margin = 100 * min(fraction, 1 - fraction)
    exponent = np.floor(np.log10(margin)) if margin > 0 else 1
    digits = int(np.clip(significant_digits - 1 - exponent, 0, 6))
    return f"{100 * fraction:.{digits}f}%"


def estimate_extents(texts: Sequence[str], font_size: float) -> Floats:
    """Return each text's width and height in points, without a renderer."""
    lines = [text.split("\n") for text in texts]
    counts = [(max(map(len, each)), len(each)) for each in lines]
    extents: Floats = font_size * np.reshape(counts, (-1, 2)) * (CHARACTER_WIDTH, 1.15)
    return extents


def choose_offsets(
    anchors: Floats, extents: Floats, radii: Floats, obstacles: Floats, frame: Floats
) -> Floats:
    """Return the offset of each label's center from its anchor, all in points.

    Each label in turn takes the direction in which it least overlaps the earlier
    labels, the `obstacles` and the outside of `frame`. Those are rectangles, given as
    a lower and an upper corner. A label of radius 0 prefers to cover its anchor.
    """
    offsets: Floats = _DIRECTIONS * (extents / 2 + radii[:, None])[:, None]
    offsets[:, 4:] -= _DIRECTIONS[4:] * 0.3 * radii[:, None, None]
    if len(anchors) > _MAX_ARRANGED_LABELS:
        return offsets[:, 0]
    if not radii.any():
        offsets = np.concatenate([0 * offsets[:, :1], offsets, 2 * offsets], axis=1)
    half_extents = np.stack([-extents, extents], axis=1) / 2
    candidates = (anchors[:, None] + offsets)[:, :, None] + half_extents[:, None]
    boxes = np.concatenate([np.zeros_like(half_extents), obstacles])
    choices = np.zeros(len(anchors), np.intp)
    # In the second pass each label also sees the later ones.
    for index in [*range(len(anchors))] * 2:
        boxes[index] = 0
        overlaps = _compute_overlaps(candidates[index], boxes)
        overlaps[:, : len(anchors)] *= 3  # Text on text is the least legible.
        costs = overlaps.sum(axis=1)
        costs -= 3 * _compute_overlaps(candidates[index], frame[None])[:, 0]
        costs += _DIAGONAL_PENALTY * extents[index].prod() * offsets[index].all(axis=1)
        choices[index] = (costs + 0.01 * np.arange(len(costs))).argmin()
        boxes[index] = candidates[index, choices[index]]
    chosen: Floats = offsets[np.arange(len(anchors)), choices]
    return chosen


def _compute_overlaps(first: Floats, second: Floats) -> Floats:
    """Return the area that each rectangle of `first` shares with each of `second`."""
    low = np.maximum(first[:, None, 0], second[:, 0])
    high = np.minimum(first[:, None, 1], second[:, 1])
    areas: Floats = np.maximum(high - low, 0).prod(axis=2)
    return areas
