"""Categorical colours that colour-blind readers can tell apart, on light and dark."""

import functools

import numpy as np

from specgraph._types import Floats

# Okabe and Ito's colours, without black and the yellow that vanishes on white.
_CLUSTER_SEEDS = "0072B2 E69F00 009E73 CC79A7 56B4E9 D55E00"
# Groups have other hues, so that a figure can show both. Neighbours in a stacked bar
# alternate between dark and light.
_GROUP_SEEDS = "6A4C9C 9FD3C7 A03A52 D9C566 2F7F79 F0A0A8 8C6D31 C5B3E6 7A9A3A"
_PALETTE_SIZE = 128
# In Oklab. Lighter colours vanish on white, darker ones on black, and greys are
# reserved for cut edges and unassigned nodes.
_LIGHTNESS_RANGE = (0.47, 0.83)
_CHROMA_RANGE = (0.05, 0.22)
# A difference that only normal vision perceives counts up to this distance.
_NORMAL_VISION_CREDIT = 0.04

# Björn Ottosson's Oklab, from linear RGB, and the two common kinds of colour blindness
# as simulated by Viénot, Brettel and Mollon.
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
_TO_LAB = [
    [0.2105, 0.7936, -0.0041],
    [1.978, -2.4286, 0.4506],
    [0.0259, 0.7828, -0.8087],
]
_PROTANOPIA = [[0.1124, 0.8876, 0], [0.1124, 0.8876, 0], [0.004, -0.004, 1]]
_DEUTERANOPIA = [[0.2928, 0.7072, 0], [0.2928, 0.7072, 0], [-0.0223, 0.0223, 1]]


def get_cluster_colors(count: int) -> Floats:
    """Return `count` rows of RGB. A cluster's colour depends on its number alone."""
    return _build_palette(_CLUSTER_SEEDS)[np.arange(count) % _PALETTE_SIZE]


def get_group_colors(count: int) -> Floats:
    """Return `count` rows of RGB, for groups by falling size."""
    return _build_palette(_GROUP_SEEDS)[np.arange(count) % _PALETTE_SIZE]


@functools.cache
def _build_palette(seeds: str) -> Floats:
    """Extend the hexadecimal `seeds` by farthest-point sampling."""
    first = np.array([list(bytes.fromhex(code)) for code in seeds.split()]) / 255
    grid = np.linspace(0.05, 0.95, 13)[np.indices((13, 13, 13)).reshape(3, -1).T]
    colors = np.vstack([first, grid])
    visions = np.array([np.eye(3), _PROTANOPIA, _DEUTERANOPIA])
    # The axes are vision, Oklab coordinate and colour.
    perceived = _TO_LAB @ np.cbrt(_TO_CONES @ visions @ colors.T**2.2)
    lightness, chroma = perceived[0, 0], np.hypot(*perceived[0, 1:])
    is_usable = lightness == lightness.clip(*_LIGHTNESS_RANGE)
    is_usable &= chroma == chroma.clip(*_CHROMA_RANGE)
    gaps = np.where(is_usable, np.inf, -1)
    chosen = []
    for index in range(_PALETTE_SIZE):
        chosen.append(index if index < len(first) else int(gaps.argmax()))
        normal, *deficient = np.linalg.norm(
            perceived - perceived[..., chosen[-1], None], axis=1
        )
        deficient_gaps = _NORMAL_VISION_CREDIT + np.minimum(*deficient)
        gaps = np.minimum(gaps, np.minimum(normal, deficient_gaps))
    return colors[chosen]
