"""Rotate the components' layouts, and pack their bounding boxes."""

import numpy as np

from specgraph._types import Floats

_PAGE_ASPECT = 1.25
_ANGLES = np.radians(np.arange(90))
# Lattices and polygons shrink their bounding boxes by more than this when aligned.
_PRINCIPAL_AXIS_DISCOUNT = 0.85
# This many points of a component determine its rotation.
_ROTATION_SAMPLE = 2000
# The strip widths to try, as multiples of the width of a perfect packing.
_WIDTH_FACTORS = np.linspace(0.7, 1.5, 9)


def rotate_components(points: Floats) -> Floats:
    """Rotate each layout of a stack, so that its long side is horizontal.

    That is its principal axis, unless another angle gives a much smaller bounding box.
    """
    x, y = np.moveaxis(points.astype(np.float64), -1, 0)
    planar = x + 1j * y
    sample = planar[:, :: 1 + planar.shape[1] // _ROTATION_SAMPLE]
    moments = ((sample - sample.mean(axis=1, keepdims=True)) ** 2).sum(axis=1)
    angles = _ANGLES - np.angle(moments)[:, None] / 2
    rotated = sample[:, None] * np.exp(1j * angles)[..., None]
    widths, heights = np.ptp(rotated.real, axis=2), np.ptp(rotated.imag, axis=2)
    areas = widths * heights
    areas[:, 0] *= _PRINCIPAL_AXIS_DISCOUNT
    angles += np.pi / 2 * (heights > widths)
    best = areas.argmin(axis=1, keepdims=True)
    planar = planar * np.exp(1j * np.take_along_axis(angles, best, axis=1))
    return np.stack([planar.real, planar.imag], axis=-1)


def pack_boxes(sizes: Floats) -> Floats:
    """Return the centers of disjoint boxes with these widths and heights.

    Of several strip widths, the one whose packing is largest on a page is used.
    """
    order = np.argsort(-sizes[:, 1], kind="stable")
    sizes = sizes[order]
    ideal_width = np.sqrt(_PAGE_ASPECT * sizes.prod(axis=1).sum())
    widths = np.unique(np.maximum(ideal_width * _WIDTH_FACTORS, sizes[:, 0].max()))
    corners = min(
        (_pack_strip(sizes, width) for width in widths),
        key=lambda corners: ((corners + sizes).max(axis=0) / (_PAGE_ASPECT, 1)).max(),
    )
    centers = np.empty_like(sizes)
    centers[order] = (corners + sizes / 2) * (1, -1)
    return centers


def _pack_strip(sizes: Floats, strip_width: float) -> Floats:
    """Return the top left corners of boxes, sorted by falling height, on shelves.

    A shelf ends where the boxes fall to half its height. The rest of it is then filled
    with lower shelves, so that isolates fill the space beside a large component.
    """
    corners = np.empty_like(sizes)
    offsets = np.append(0, sizes[:, 0].cumsum())
    negated_heights = -sizes[:, 1]
    # The free rectangles as left, top and bottom. All extend to the strip's right edge.
    rectangles = [(0.0, 0.0, np.inf)]
    first = 0
    while first < len(sizes):  # Each turn places a box or discards a rectangle.
        left, top, bottom = rectangles.pop()
        height = sizes[first, 1]
        limit = offsets[first] + (strip_width - left) * (1 + 1e-6)
        last = min(
            int(np.searchsorted(offsets, limit, side="right")) - 1,
            int(np.searchsorted(negated_heights, -height / 2)),
        )
        if last <= first or top + height > bottom:
            continue
        corners[first:last, 0] = left + offsets[first:last] - offsets[first]
        corners[first:last, 1] = top + (height - sizes[first:last, 1]) / 2
        right = left + offsets[last] - offsets[first]
        rectangles += [(left, top + height, bottom), (right, top, top + height)]
        first = last
    return corners
