"""Shade the area around each node of a map, so that clusters read as territories."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from scipy.ndimage import binary_fill_holes
from scipy.spatial import KDTree

from specgraph._types import Floats
from specgraph.drawing._scene import Scene

_PIXELS = 600
_OPACITY = 0.35
# A node's area ends at this fraction of the distance to its fourth nearest node, which
# closes the gaps between nodes without covering a sea or a border's far side.
_REACH = 0.7
_NEIGHBOR_RANK = 4
# Fewer nodes outline no territory.
_MIN_NODE_COUNT = 20


def shade_map(ax: Axes, scene: Scene, colors: Floats) -> None:
    """Tint each point of the map with the colour of its nearest node."""
    points = scene.points * (1, scene.aspect)
    if len(points) < _MIN_NODE_COUNT or not np.ptp(points, axis=0).all():
        return
    tree = KDTree(points)
    reaches = _REACH * tree.query(points, [_NEIGHBOR_RANK + 1])[0][:, 0]
    step = np.ptp(points, axis=0).max() / _PIXELS
    low, high = points.min(axis=0) - scene.padding, points.max(axis=0) + scene.padding
    x, y = (np.arange(low[axis], high[axis] + step, step) for axis in range(2))
    distances, nearest = tree.query(np.stack(np.meshgrid(x, y), axis=-1))
    opacities = _OPACITY * binary_fill_holes(distances <= reaches[nearest])
    extent = x[0], x[-1], y[0] / scene.aspect, y[-1] / scene.aspect
    image = AxesImage(ax, origin="lower", extent=extent, zorder=0.5, in_layout=False)
    image.set_data(np.dstack([colors[nearest, :3], opacities]))
    ax.add_image(image)
