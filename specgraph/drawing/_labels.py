"""The labels of a scene's nodes and clusters. This module imports matplotlib."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from specgraph._types import Floats
from specgraph.drawing import _style
from specgraph.drawing._scene import Scene
from specgraph.drawing._text import LITERAL, choose_offsets, estimate_extents

# Crowded labels may be a point smaller than other text.
_MIN_LABEL_SIZE = _style.MIN_FONT_SIZE - 1
# Node labels shrink until they cover at most this fraction of the frame.
_MAX_LABEL_COVERAGE = 0.14
# Labels avoid the nodes of graphs up to this size.
_MAX_OBSTACLES = 1000
_FULL_SIZE_CLUSTER_LABELS = 12


class Projection(NamedTuple):
    """The map from data to points, and the corners of the frame that a scene fills."""

    center: Floats
    scales: Floats
    frame: Floats

    def apply(self, data: Any) -> Floats:
        """Return the points' distances from the axes' lower left corner."""
        projected: Floats = (data - self.center) * self.scales + self.frame.mean(axis=0)
        return projected


def create_label(ax: Axes, text: str, point: Floats, **properties: Any) -> Annotation:
    """Add a label that is centred on `point`, until it is fitted."""
    return ax.annotate(
        text,
        (point[0], point[1]),
        (0, 0),
        textcoords="offset points",
        ha="center",
        va="center_baseline",
        color=_style.get_neutral_color(ax, 0.95),
        in_layout=False,
        **LITERAL,
        **properties,
    )


def fit_node_labels(
    ax: Axes,
    labels: list[Annotation],
    scene: Scene,
    projection: Projection,
    radii: Floats,
    fills: Floats | None,
) -> None:
    """Put the labels inside round nodes with `fills` if all fit, or else beside."""
    style, font_size = scene.style, _style.get_font_size(ax)
    rows, texts = list(style.texts), list(style.texts.values())
    foreground = _style.get_neutral_color(ax, 0.95)
    is_highlighted = np.isin(rows, style.highlighted_rows)
    inner_size = 2.05 * radii[rows].min() / (0.62 * max(map(len, texts)) + 0.4)
    if fills is not None and inner_size >= _MIN_LABEL_SIZE:
        is_opaque = is_highlighted | (len(style.highlighted_rows) == 0)
        for label, fill, opaque in zip(labels, fills[rows], is_opaque, strict=True):
            label.set(
                fontsize=min(inner_size, font_size), path_effects=[], position=(0, 0)
            )
            label.set_color(_style.choose_text_color(fill) if opaque else foreground)
        return
    frame_area = np.ptp(projection.frame, axis=0).prod()
    unit_area = estimate_extents(texts, 1).prod(axis=1).sum()
    crowded_size = np.sqrt(_MAX_LABEL_COVERAGE * frame_area / unit_area)
    font_size = max(min(font_size, crowded_size), _MIN_LABEL_SIZE)
    anchors = projection.apply(scene.points)
    obstacles = _build_squares(anchors, 0.9 * radii)
    offsets = choose_offsets(
        anchors[rows],
        estimate_extents(texts, font_size),
        radii[rows] + 0.8 + 1.5 * is_highlighted,
        obstacles if len(obstacles) <= _MAX_OBSTACLES else obstacles[rows],
        projection.frame,
    )
    halo = [withStroke(linewidth=1.6, foreground=_style.get_neutral_color(ax, 0))]
    for label, offset in zip(labels, offsets.tolist(), strict=True):
        label.set(
            fontsize=font_size, color=foreground, path_effects=halo, position=offset
        )


def fit_cluster_labels(
    ax: Axes, labels: list[Annotation], projection: Projection, clearance: float
) -> None:
    """Move the labels off each other, and `clearance` points from their anchors."""
    shrinkage = min((_FULL_SIZE_CLUSTER_LABELS / len(labels)) ** 0.25, 1)
    font_size = max(_style.get_font_size(ax) * shrinkage, _MIN_LABEL_SIZE)
    extents = estimate_extents([label.get_text() for label in labels], font_size)
    anchors = projection.apply([label.xy for label in labels])
    radii = np.full(len(labels), clearance)
    offsets = choose_offsets(
        anchors,
        extents + 0.6 * font_size,
        radii,
        _build_squares(anchors, radii),
        projection.frame,
    )
    for label, offset in zip(labels, offsets.tolist(), strict=True):
        label.set(fontsize=font_size, position=offset)


def _build_squares(centers: Floats, radii: Floats) -> Floats:
    squares: Floats = centers[:, None] + radii[:, None, None] * [(-1, -1), (1, 1)]
    return squares
