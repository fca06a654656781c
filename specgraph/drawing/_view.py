"""Draw a scene, and keep it fitted to its axes. This module imports matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox
from scipy.spatial import KDTree

from specgraph._types import Bools, Floats, Ints
from specgraph.drawing import _style
from specgraph.drawing._labels import (
    Projection,
    create_label,
    fit_cluster_labels,
    fit_node_labels,
)
from specgraph.drawing._legend import (
    Entry,
    build_swatch,
    create_legend,
    plan_legend,
)
from specgraph.drawing._scene import Scene
from specgraph.drawing._text import LITERAL

# Each shape, with the factor that gives it the apparent area of a circle.
MARKERS = frozendict(
    {"o": 1, "^": 1.15, "s": 0.7, "D": 0.6, "v": 1.15, "P": 1.1, "*": 1.7, "X": 1.1}
    | {"p": 1.1, "<": 1.15, ">": 1.15, "h": 1.1, "d": 0.9, ".": 1.5}
)
# Larger collections are rasterized, which keeps PDF and SVG files small.
_MAX_VECTOR_ITEMS = 2500
# In points.
_MAX_DIAMETER = 16
_MIN_DIAMETER = 0.7
_MIN_HEIGHT = 110
_SPACING_SAMPLE = 5000
_DIMMED_ALPHA = 0.4


class SceneView(Artist):
    """An invisible artist that owns a scene's markers, lines and labels.

    Their sizes depend on that of the axes, which a layout engine or the caller may
    change, so they are fitted again whenever the axes are drawn at a new size.
    """

    def __init__(
        self,
        ax: Axes,
        scene: Scene,
        bounds: Floats | None = None,
        max_diameter: float = _MAX_DIAMETER,
    ) -> None:
        super().__init__()
        self.set(zorder=-np.inf, in_layout=ax.axison, clip_on=False)
        self._ax, self._scene, self._max_diameter = ax, scene, max_diameter
        points = scene.points if len(scene.points) else np.zeros((1, 2))
        if bounds is None:
            padding = scene.padding / np.array([1, scene.aspect])
            bounds = np.array(
                [points.min(axis=0) - padding, points.max(axis=0) + padding]
            )
        self._center = bounds.mean(axis=0)
        # Lengths are in units of x, and a single point has an arbitrary extent.
        self._extent = (bounds[1] - bounds[0]) * (1, scene.aspect)
        if not self._extent.any():
            self._extent += 1
        self._spacing = _measure_spacing(points * (1, scene.aspect), self._extent)
        self._markers: list[tuple[PathCollection, Floats]] = []
        self._lines: list[tuple[LineCollection, Floats, float]] = []
        self._bands: list[tuple[LineCollection, Floats]] = []
        self._node_labels: list[Annotation] = []
        self._cluster_labels: list[Annotation] = []
        self._line_length = self._label_clearance = self._spare_height = 0.0
        self._node_colors: Floats | None = None
        self._legend: tuple[Legend, bool] | None = None
        self._outlier_note: Text | None = None
        self._fitted_space: Floats = np.zeros(2)
        self._fitted_limits: Any = None
        self._fitted_styles: list[Any] = []
        ax.add_artist(self)
        ax.set_aspect(scene.aspect)

    def add_lines(
        self, paths: Floats, widths: Floats, opacity: float, gid: str, **properties: Any
    ) -> None:
        """Draw lines that get fainter and thinner as they crowd the figure."""
        if not len(paths):
            return
        offsets = (paths[:, 0] - paths[:, -1]) * (1, self._scene.aspect)
        self._line_length += float(np.hypot(*offsets.T) @ widths)
        is_large = len(self._scene.edges.tails) > _MAX_VECTOR_ITEMS
        lines = LineCollection(
            list(paths), gid=gid, zorder=1, rasterized=is_large, **properties
        )
        self._ax.add_collection(lines, autolim=False)
        self._lines.append((lines, widths if np.ptp(widths) else widths[:1], opacity))

    def add_edges(
        self, selection: Bools, colors: Any, opacity: float, gid: str
    ) -> None:
        """Draw the selected edges of the scene, the heavier the wider."""
        tails, heads, weights, _ = self._scene.edges
        if not selection.any():
            return
        weights = weights / weights.max()
        widths = np.clip(np.sqrt(weights / weights.mean()), 0.1, 3)[selection]
        paths = self._scene.points[np.column_stack([tails, heads])[selection]]
        self.add_lines(paths, widths, opacity, gid, colors=colors)

    def add_plain_edges(self) -> None:
        """Draw all edges of the scene in grey."""
        selection = np.ones(len(self._scene.edges.tails), bool)
        self.add_edges(
            selection, [_style.get_neutral_color(self._ax, 0.5)], 0.45, "edges"
        )

    def add_bands(self, paths: Floats, widths: Floats, **properties: Any) -> None:
        """Draw lines whose `widths` are in data units."""
        bands = LineCollection(list(paths), zorder=1, alpha=0.45, **properties)
        self._ax.add_collection(bands, autolim=False)
        self._bands.append((bands, widths))

    def add_nodes(self, colors: Floats, shapes: Ints | None = None) -> None:
        """Draw the nodes in these RGB `colors`, with these indices into `MARKERS`."""
        if shapes is None:
            self._node_colors, shapes = colors, np.zeros(len(colors), np.intp)
        for shape in np.unique(shapes):
            rows = np.flatnonzero(shapes == shape)
            self._scatter_nodes(rows, list(MARKERS)[shape], c=colors[rows])

    def add_valued_nodes(self, values: Floats, **mapping: Any) -> PathCollection:
        """Draw the nodes, coloured by `values` under a `cmap` and a `norm`."""
        markers = self._scatter_nodes(np.arange(len(values)), "o", c=values, **mapping)
        self._node_colors = markers.to_rgba(values)
        return markers

    def _scatter_nodes(self, rows: Ints, marker: str, **colors: Any) -> PathCollection:
        points, style = self._scene.points, self._scene.style
        # The middle of a colormap may be as light as the background.
        outline = _style.get_neutral_color(self._ax, 0.5 * ("cmap" in colors))
        markers = self._ax.scatter(
            points[rows, 0],
            points[rows, 1],
            marker=marker,
            edgecolors=[outline] * (len(rows) if len(style.highlighted_rows) else 1),
            zorder=3,
            gid=f"nodes {list(MARKERS).index(marker)}",
            rasterized=len(points) > _MAX_VECTOR_ITEMS,
            **colors,
        )
        if len(style.highlighted_rows):
            is_highlighted = np.isin(rows, style.highlighted_rows)
            markers.set_alpha(np.where(is_highlighted, 1, _DIMMED_ALPHA).tolist())
        areas = (
            np.ones(1) if style.relative_areas is None else style.relative_areas[rows]
        )
        self._markers.append((markers, areas * MARKERS[marker]))
        return markers

    def add_cluster_label(
        self, text: str, point: Floats, color: Any, clearance: float
    ) -> None:
        """Write a cluster's name in a frame, `clearance` points from `point`."""
        frame = {
            "boxstyle": "round,pad=0.2",
            "facecolor": _style.get_neutral_color(self._ax, 0),
            "edgecolor": color,
            "linewidth": 1,
            "alpha": 0.9,
        }
        self._cluster_labels.append(
            create_label(self._ax, text, point, bbox=frame, zorder=6)
        )
        self._label_clearance = clearance

    def finish(self) -> list[Entry]:
        """Add the highlights and node labels, and return the scene's legend entries."""
        points, style, edges = self._scene.points, self._scene.style, self._scene.edges
        entries = []
        if len(rows := style.highlighted_rows):
            color = _style.get_neutral_color(self._ax, 1)
            rings = self._ax.scatter(
                *points[rows].T,
                facecolors="none",
                edgecolors=[color],
                zorder=4,
                gid="highlight",
                rasterized=len(rows) > _MAX_VECTOR_ITEMS,
            )
            areas = style.relative_areas
            self._markers.append((rings, np.ones(1) if areas is None else areas[rows]))
            ring = build_swatch("none") | {
                "markeredgecolor": color,
                "markeredgewidth": 1,
            }
            entries.append(Entry(f"highlighted ({len(rows):,})", ring))
        self._node_labels = [
            create_label(self._ax, text, points[row], zorder=5)
            for row, text in style.texts.items()
        ]
        if style.area_name:
            entries.append(Entry(f"node area: {style.area_name}"))
        if len(edges.tails) < edges.total_count:
            entries.append(
                Entry(f"{len(edges.tails):,} of {edges.total_count:,} edges shown")
            )
        self._fit()
        return entries

    def add_legend(self, entries: Sequence[Entry], is_shown: bool = True) -> None:
        """Add a legend inside the axes, which no layout can clip, or only its notes."""
        ax = self._ax
        if not is_shown:
            if notes := "\n".join(entry.label for entry in entries if entry.is_note):
                color = _style.get_neutral_color(ax, 0.7)
                ax.text(
                    1, 0, notes, transform=ax.transAxes, ha="right", va="top",
                    color=color, fontsize=_style.MIN_FONT_SIZE, **LITERAL,
                )  # fmt: skip
        elif entries:
            space, font_size = _style.measure_axes(ax), _style.get_font_size(ax)
            plan = plan_legend(
                list(entries), space, font_size, self._scene.height_ratio
            )
            location = "lower center" if plan.is_below else "center right"
            self._legend = create_legend(ax, plan, loc=location), plan.is_below
            self._legend[0].set_in_layout(False)
            self._fit()

    def trim_figure(self) -> None:
        """Reduce the height of a figure that holds only this scene to what it needs."""
        figure: Any = self._ax.figure
        figure.set_figheight(figure.get_figheight() - max(self._spare_height, 0) / 72)
        self._fit()

    def count_outliers(self, note: Text | None = None) -> str:
        """Describe the nodes outside the limits, and keep `note` up to date with it."""
        self._outlier_note = note or self._outlier_note
        low, high = np.transpose(
            [sorted(self._ax.get_xlim()), sorted(self._ax.get_ylim())]
        )
        is_outside = (self._scene.points < low) | (self._scene.points > high)
        return f"{is_outside.any(axis=1).sum():,} nodes outside the axes"

    def draw(self, renderer: Any) -> None:
        """Refit resized axes, unless the caller has restyled the artists."""
        is_resized = not np.allclose(_style.measure_axes(self._ax), self._fitted_space)
        if is_resized and self._fitted_styles == self._snapshot_styles():
            self._fit()
            self._ax.apply_aspect()
        if self._outlier_note:
            self._outlier_note.set_text(self.count_outliers())

    def get_tightbbox(self, renderer: Any = None) -> Bbox | None:
        """Return the box of the refitted ticks and axis labels, for a layout engine."""
        self.draw(renderer)
        axes = self._ax.xaxis, self._ax.yaxis
        boxes = [box for axis in axes if (box := axis.get_tightbbox(renderer))]
        return Bbox.union(boxes) if boxes and self._ax.axison else None

    def _snapshot_styles(self) -> list[Any]:
        """Return what `_fit` sets, so that the caller's own changes can be detected."""
        labels = self._node_labels + self._cluster_labels
        return [
            *(markers.get_sizes()[:1].tolist() for markers, _ in self._markers),
            *((x.get_alpha(), np.ravel(x.get_linewidth())[0]) for x, *_ in self._lines),
            *((label.get_fontsize(), label.xyann) for label in labels),
        ]

    def _fit(self) -> None:
        """Set the limits, unless the caller has, and all sizes in points."""
        ax, scene = self._ax, self._scene
        self._fitted_space = space = _style.measure_axes(ax)
        frame, min_height = self._compute_frame(space)
        available = frame[1] - frame[0]
        extent = np.maximum(self._extent, 1e-9 * self._extent.max())
        diameter = self._choose_diameter((0.9 * available / extent).min())
        areas = scene.style.relative_areas
        radii = (
            diameter
            / 2
            * np.sqrt(np.ones(len(scene.points)) if areas is None else areas)
        )
        margin = radii.max(initial=0) + 0.2 * diameter + 2 + 7 * bool(scene.style.texts)
        scale = float(
            (np.maximum(available - 2 * margin, available / 2) / extent).min()
        )
        self._spare_height = available[1] - max(
            scale * extent[1] + 2 * margin, min_height
        )
        projection = Projection(
            self._center, scale * np.array([1, scene.aspect]), frame
        )
        if self._fitted_limits in (None, ax.axis()):
            low = self._center - frame.mean(axis=0) / projection.scales
            high = low + space / projection.scales
            ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
            self._fitted_limits = ax.axis()
        self._fit_collections(diameter, scale)
        if self._node_labels:
            fit_node_labels(
                ax, self._node_labels, scene, projection, radii, self._node_colors
            )
        if self._cluster_labels:
            fit_cluster_labels(
                ax, self._cluster_labels, projection, self._label_clearance
            )
        self._fitted_styles = self._snapshot_styles()

    def _compute_frame(self, space: Floats) -> tuple[Floats, float]:
        """Return the corners of the `space` beside the legend, and its least height."""
        frame = np.array([(0, 0), space])
        if self._legend is None or self._legend[0] is not self._ax.get_legend():
            return frame, _MIN_HEIGHT
        legend, is_below = self._legend
        size = np.array(legend.get_window_extent().size) * 72 / self._ax.figure.dpi + 4
        width, height = np.minimum(size, 0.6 * space)
        if is_below:
            frame[0, 1] = height
            return frame, _MIN_HEIGHT
        frame[1, 0] -= width
        return frame, max(size[1], _MIN_HEIGHT)

    def _choose_diameter(self, scale: float) -> float:
        """Return the diameter in points of a node of default size."""
        style, n = self._scene.style, max(len(self._scene.points), 1)
        if style.fixed_area is not None:
            return float(np.sqrt(style.fixed_area))
        smallest = np.clip(60 / np.sqrt(n), _MIN_DIAMETER, 3)
        # Only nodes that hold labels need the full size.
        largest = self._max_diameter * (1 if style.texts else 0.75)
        diameter = np.clip(scale * self._spacing, smallest, largest)
        # Long labels, and nodes above the default size, need space between the nodes.
        has_long_labels = any(len(text) > 3 for text in style.texts.values())
        is_tight = has_long_labels or style.relative_areas is not None
        return float(max(0.75 * diameter, smallest) if is_tight else diameter)

    def _fit_collections(self, diameter: float, scale: float) -> None:
        for markers, areas in self._markers:
            if markers.get_gid() == "highlight":
                markers.set_sizes((diameter * np.sqrt(areas) + 2.5) ** 2)
                markers.set_linewidth(np.clip(0.12 * diameter, 0.6, 1.3))
            else:
                markers.set_sizes((self._scene.style.fixed_area or diameter**2) * areas)
                markers.set_linewidth(min(0.06 * diameter, 0.6) * (diameter > 2.5))
        width = np.clip(0.13 * diameter, 0.35, 1)
        # How many times the lines would cover the figure, were they spread evenly.
        area = np.maximum(self._extent * scale, 4 * diameter).prod()
        coverage = self._line_length * scale * width / area
        crowding = max(coverage / 0.15, 1)
        for lines, widths, opacity in self._lines:
            lines.set_linewidth((widths * max(width * crowding**-0.25, 0.2)).tolist())
            lines.set_alpha(max(opacity * crowding**-0.55, 0.02))
        for bands, widths in self._bands:
            bands.set_linewidth(np.maximum(widths * scale, 0.2).tolist())


def _measure_spacing(points: Floats, extent: Floats) -> float:
    """Return a marker diameter in data units, without overlaps if that is legible."""
    unit = float(extent.max())
    distinct = (
        np.unique(((points - points[0]) / unit).view(complex))
        .view(float)
        .reshape(-1, 2)
    )
    if len(distinct) < 2:
        return unit
    sample = distinct[:: 1 + len(distinct) // _SPACING_SAMPLE]
    gaps = KDTree(distinct, balanced_tree=False).query(sample, [2])[0]
    even_gap = np.sqrt((extent / unit).prod() / len(points))
    if gaps.min() > 0.25 * max(np.median(gaps), even_gap):
        return unit * 0.75 * float(gaps.min())
    return unit * float(max(0.8 * np.median(gaps), 0.45 * even_gap))
