"""Axes, sizes and neutral colours that follow the current matplotlib style."""

from typing import Any

import numpy as np
lazy from matplotlib import pyplot, rcParams
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgb, to_rgba
lazy from matplotlib.font_manager import FontProperties

from specgraph._types import Floats
from specgraph.drawing._text import LITERAL, format_name
from specgraph.errors import InvalidInput

# Journals accept no smaller text.
MIN_FONT_SIZE = 6
# Large collections are rasterized, in PDF and SVG too, at the figure's resolution.
_MIN_DPI = 150


def create_figure(width: float, height: float, layout: str = "constrained") -> Any:
    """Return a new pyplot figure of this size in inches."""
    dpi = max(rcParams["figure.dpi"], _MIN_DPI)
    return pyplot.figure(figsize=(width, height), dpi=dpi, layout=layout)


def check_axes(ax: object) -> None:
    """Refuse, before any work is done, an `ax` that is neither None nor an Axes."""
    if ax is not None and not isinstance(ax, Axes):
        raise InvalidInput(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")


def resolve_axes(
    ax: Axes | None,
    height_ratio: float = 0.65,
    min_height: float = 2.6,
    layout: str = "constrained",
) -> Axes:
    """Return `ax`, or new axes of the style's width. `min_height` is in inches."""
    check_axes(ax)
    if ax is not None:
        return ax
    width = _get_default_width()
    figure = create_figure(width, max(width * height_ratio, min_height), layout)
    new_axes: Axes = figure.add_subplot()
    return new_axes


def resolve_blank_axes(ax: Axes | None) -> Axes:
    """Return `ax` without its frame, or axes that fill a new figure."""
    if ax is None:
        width = _get_default_width()
        margins = {"left": 0.01, "right": 0.99, "bottom": 0.01, "top": 0.99}
        ax = create_figure(width, 0.85 * width).subplots(gridspec_kw=margins)
    ax.set_axis_off()
    return ax


def _get_default_width() -> float:
    """Return the style's figure width in inches."""
    return float(rcParams["figure.figsize"][0])


def label_chart(ax: Axes, xlabel: str, ylabel: str) -> None:
    """Label the axes, and remove the top and right spines."""
    label_axes(ax, xlabel, ylabel)
    ax.spines[["top", "right"]].set_visible(False)


def label_axes(ax: Axes, xlabel: str, ylabel: str) -> None:
    """Label the axes, in text that is proportionate to the legend's."""
    font_size = get_font_size(ax)
    ax.set_xlabel(xlabel, fontsize=1.2 * font_size, **LITERAL)
    ax.set_ylabel(ylabel, fontsize=1.2 * font_size, **LITERAL)
    ax.tick_params(labelsize=font_size)


def measure_axes(ax: Axes) -> Floats:
    """Return the width and height in points that `ax` may fill."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    size: Floats = np.array(box.size) * 72 / ax.figure.dpi
    return size


def get_font_size(ax: Axes) -> float:
    """Return the size of legends and labels: the style's "small", or less if narrow."""
    small = FontProperties(size="small").get_size_in_points()
    return float(max(small * min(0.6 + measure_axes(ax)[0] / 1000, 1), MIN_FONT_SIZE))


def get_neutral_color(ax: Axes, contrast: float) -> tuple[float, float, float]:
    """Return the RGB between the background, at 0, and the style's text, at 1."""
    foreground = np.array(to_rgb(rcParams["text.color"]))
    *rgb, alpha = to_rgba(
        ax.get_facecolor() if ax.axison else ax.figure.get_facecolor()
    )
    background = np.array(rgb) if alpha else np.full(3, foreground.mean() < 0.5, float)
    if abs(foreground.mean() - background.mean()) < 0.4:
        foreground = np.full(3, background.mean() < 0.5, float)
    red, green, blue = (background + contrast * (foreground - background)).tolist()
    return red, green, blue


def choose_text_color(fill: Any) -> str:
    """Return black or white, whichever is more legible on `fill`."""
    luminance = np.array(to_rgb(fill)) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    return "black" if luminance > 0.23 else "white"


def add_colorbar(ax: Axes, mappable: Any, label: str, location: str = "right") -> Any:
    """Add a colour bar, with an arrow at each end that some values lie beyond."""
    values, (low, high) = mappable.get_array(), mappable.get_clim()
    clipped_ends = int(values.min() < low) + 2 * int(values.max() > high)
    bar = ax.figure.colorbar(
        mappable,
        ax=ax,
        location=location,
        extend=("neither", "min", "max", "both")[clipped_ends],
        shrink=0.7,
        aspect=25,
        pad=0.02,
    )
    font_size = get_font_size(ax)
    bar.ax.tick_params(labelsize=font_size)
    bar.ax.yaxis.get_offset_text().set_fontsize(font_size)
    bar.set_label(label and format_name(label, 60), size=font_size, **LITERAL)
    return bar


def require_result(value: object, result_type: type, function_name: str) -> None:
    """Refuse a `value` that is not a result of the function `function_name`."""
    if not isinstance(value, result_type):
        raise InvalidInput(
            f"Pass the result of sg.{function_name}, not {type(value).__name__}."
        )
