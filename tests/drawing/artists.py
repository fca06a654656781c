"""Read back what a figure shows."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.text import Text


def get_markers(ax):
    return [c for c in ax.collections if str(c.get_gid()).startswith("nodes")]


def get_points(ax):
    return np.asarray(get_markers(ax)[0].get_offsets())


def get_node_colors(ax):
    return get_markers(ax)[0].get_facecolor()[:, :3]


def get_lines(ax):
    return {c.get_gid(): c for c in ax.collections if isinstance(c, LineCollection)}


def get_legend(ax):
    """Return the symbol of each label in the legend of the axes or of their figure."""
    legend = ax.get_legend() or ax.figure.legends[0]
    labels = [text.get_text() for text in legend.get_texts()]
    return dict(zip(labels, legend.legend_handles, strict=True))


def get_texts(artist):
    return [text.get_text() for text in artist.findobj(Text) if text.get_text()]


def render(ax):
    """Return the figure's pixels as RGB."""
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[..., :3] / 255


def count_overlaps(texts):
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    return sum(box.count_overlaps(boxes[:index]) for index, box in enumerate(boxes))


def is_inside_figure(artist):
    box, figure = artist.get_window_extent(), artist.figure.bbox.padded(1)
    return figure.contains(*box.min) and figure.contains(*box.max)
