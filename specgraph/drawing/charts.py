"""Charts of sweeps, spectra and trade-offs."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.text import Annotation

from specgraph._inputs import Labelling
from specgraph.drawing import _style
from specgraph.drawing._categories import categorize_clusters
from specgraph.drawing._legend import (
    Entry,
    add_inner_legend,
    add_outer_legend,
    build_swatch,
)
from specgraph.drawing._palette import get_cluster_colors
from specgraph.drawing._text import choose_offsets, estimate_extents, format_name
from specgraph.partitioning.tradeoff import FairnessTradeoff
from specgraph.spectral.eigengap import locate_eigengap
from specgraph.spectral.spectra import Spectrum
from specgraph.sweep.cuts import SweepCut

# The id of a trade-off's artists starts with this, so that later calls can find them.
_TRADEOFF_ID = "tradeoff"
_BEST_COLOR = "#D6402B"
_TRADEOFF_MARKERS = "os^Dv"
# A sweep whose peak is this many times its best score gets a logarithmic axis.
_LOG_SCALE_RATIO = 30


def draw_sweep(cut: SweepCut, *, ax: Axes | None = None) -> Axes:
    """Plot the score of each prefix, with the chosen one and the theoretical bounds.

    The prefixes that ``min_size`` or ``min_volume`` exclude are shaded. The axis is
    logarithmic if the scores span more than a factor of 30.

    Parameters
    ----------
    cut : SweepCut
        From `sweep_cut`.
    ax
        As in `draw_partition`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.draw_sweep(sg.sweep_cut(nx.karate_club_graph())).get_ylabel()
    'density'
    """
    _style.require_result(cut, SweepCut, "sweep_cut")
    ax = _style.resolve_axes(ax, min_height=3)
    _style.label_chart(ax, "nodes in the prefix", cut.objective)
    n, foreground = len(cut), _style.get_neutral_color(ax, 0.9)
    ax.plot(np.arange(1, n), cut.profile, color=foreground, linewidth=1.2)
    clusters = categorize_clusters(Labelling(np.arange(0), cut.cluster_names))
    first = cut[cut.order[0]]
    # A strip along the x axis shows which cluster each part of the order becomes.
    for cluster, span in (
        (first, (0, cut.prefix_size)),
        (1 - first, (cut.prefix_size, n)),
    ):
        ax.axvspan(
            *span, ymax=0.025, color=tuple(clusters.colors[cluster]), linewidth=0
        )
    ax.plot(cut.prefix_size, cut.score, "o", color=_BEST_COLOR, clip_on=False)
    entries = clusters.append_sizes(cut.sizes).build_entries("ss")
    entries.append(Entry(f"best: {cut.score:.4g}", build_swatch(_BEST_COLOR)))
    bounds = {
        "lower": (cut.lower_bound, "dashed"),
        "upper": (cut.upper_bound, "dotted"),
    }
    for name, (bound, dashes) in bounds.items():
        if bound is not None:
            line: dict[str, Any] = {
                "color": _style.get_neutral_color(ax, 0.6),
                "linestyle": dashes,
                "linewidth": 1,
            }
            ax.axhline(bound, **line)
            entries.append(Entry(f"{name} bound: {bound:.4g}", line))
    allowed, shade = cut.allowed_prefix_sizes, _style.get_neutral_color(ax, 0.14)
    if len(allowed) < n - 1:
        for low, high in ((0, allowed[0]), (allowed[-1], n)):
            if high - low > 1:
                ax.axvspan(
                    low,
                    high,
                    color=shade,
                    linewidth=0,
                    zorder=0,
                    gid=f"excluded from {low}",
                )
        entries.append(Entry("excluded: a side too small", build_swatch(shade, "s")))
    ax.set_xlim(0, n)
    ax.locator_params(axis="x", integer=True)
    peak = cut.profile.max()
    if cut.profile.min() > 0 and peak > _LOG_SCALE_RATIO * cut.score:
        ax.set_yscale("log")
    else:
        ax.set_ylim(-0.04 * ax.get_ylim()[1], None)
    add_outer_legend(ax, entries, content_ratio=0.01)
    return ax


def draw_spectrum(spectrum: Spectrum, *, ax: Axes | None = None) -> Axes:
    """Plot the eigenvalues, and mark the gap that the rule of `suggest_k` chooses.

    Parameters
    ----------
    spectrum : Spectrum
        From `spectrum`.
    ax
        As in `draw_partition`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> ax = sg.draw_spectrum(sg.spectrum(nx.ring_of_cliques(4, 8), 10))
    >>> ax.get_legend().get_texts()[0].get_text()
    'eigengap after 4'
    """
    _style.require_result(spectrum, Spectrum, "spectrum")
    ax = _style.resolve_axes(ax)
    name, values = spectrum.laplacian.replace("_", "-"), spectrum.values
    _style.label_chart(ax, f"number ({name} Laplacian)", "eigenvalue")
    size = np.clip(0.7 * _style.measure_axes(ax)[0] / len(values), 1.5, 5)
    color = _style.get_neutral_color(ax, 0.9)
    ax.plot(np.arange(1, len(values) + 1), values, "o", color=color, markersize=size)
    ax.locator_params(axis="x", integer=True)
    entries = []
    if len(values) > 1 and not values.any():
        entries.append(Entry(f"all 0: {len(values)} components or more"))
    k, count = locate_eigengap(spectrum)
    if 0 < count < len(values):
        shade = _style.get_neutral_color(ax, 0.16)
        ax.axhspan(values[count - 1], values[count], color=shade, linewidth=0, zorder=0)
        ax.axvline(
            count + 0.5,
            color=_style.get_neutral_color(ax, 0.6),
            linestyle="dashed",
            linewidth=1,
        )
        entries.append(Entry(f"eigengap after {k}", build_swatch(shade, "s")))
    elif count:
        entries.append(Entry(f"eigengap after {k}"))
        entries.append(Entry(f"past this plot: compute {count + 1} eigenvalues"))
    if count > k:
        entries.append(Entry(f"not counting {count - k} small components"))
    if entries:
        add_inner_legend(ax, entries)
    return ax


def draw_tradeoff(
    tradeoff: FairnessTradeoff, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the cut against the slack, with the fairness reached at each point.

    Each further trade-off on the same axes gets another colour and marker.

    Parameters
    ----------
    tradeoff : FairnessTradeoff
        From `fairness_tradeoff`.
    label : str, optional
        The curve's name in the legend.
    ax
        As in `draw_partition`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> tradeoff = sg.fairness_tradeoff(nx.karate_club_graph(), 2, groups="club")
    >>> sg.draw_tradeoff(tradeoff, label="k = 2").get_ylabel()
    'normalized cut'
    """
    _style.require_result(tradeoff, FairnessTradeoff, "fairness_tradeoff")
    ax = _style.resolve_axes(ax)
    _style.label_chart(ax, "slack", f"{tradeoff.objective} cut")
    lines = [line for line in ax.lines if _is_tradeoff(line)]
    color = tuple(get_cluster_colors(len(lines) + 1)[-1])
    scores = {"group balance": tradeoff.balances, "representation gap": tradeoff.gaps}
    shown = {name: values for name, values in scores.items() if values}
    gid = f"{_TRADEOFF_ID} {len(lines)}: {' and '.join(shown)}"
    lines += ax.plot(
        tradeoff.slacks,
        tradeoff.cuts,
        color=color,
        marker=_TRADEOFF_MARKERS[len(lines) % len(_TRADEOFF_MARKERS)],
        markersize=5,
        label="" if label is None else format_name(label, 40),
        gid=gid,
        clip_on=False,
    )
    for index, point in enumerate(zip(tradeoff.slacks, tradeoff.cuts, strict=True)):
        ax.annotate(
            "\n".join(f"{values[index]:.2f}" for values in shown.values()),
            point,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_style.get_font_size(ax),
            color=color,
            gid=f"{gid} {index}",
        )
    ax.margins(x=0.08)
    ax.set_ylim(0, 1.18 * ax.dataLim.y1 or 1)
    _arrange_annotations(ax, lines)
    entries = [
        Entry(
            f"trade-off {index + 1}"
            if (text := str(line.get_label())).startswith("_child")
            else text,
            {"color": line.get_color(), "marker": line.get_marker()},
        )
        for index, line in enumerate(lines)
        if len(lines) > 1 or label is not None
    ]
    measures = dict.fromkeys(str(line.get_gid()).partition(": ")[2] for line in lines)
    add_inner_legend(ax, entries + [Entry(f"labelled with {x}") for x in measures])
    return ax


def _is_tradeoff(artist: Any) -> bool:
    return str(artist.get_gid()).startswith(_TRADEOFF_ID)


def _arrange_annotations(ax: Axes, lines: list[Any]) -> None:
    """Move the trade-offs' annotations off each other and off the `lines`."""
    labels = [x for x in ax.texts if isinstance(x, Annotation) and _is_tradeoff(x)]
    space = _style.measure_axes(ax)
    ax.get_xlim()  # Applies the pending autoscaling.
    anchors = ax.transLimits.transform([label.xy for label in labels]) * space
    vertices = [ax.transLimits.transform(line.get_xydata()) * space for line in lines]
    samples = [np.linspace(each[:-1], each[1:], 20).reshape(-1, 2) for each in vertices]
    obstacles = np.concatenate(samples)[:, None] + [(-1.5, -1.5), (1.5, 1.5)]
    extents = estimate_extents([x.get_text() for x in labels], _style.get_font_size(ax))
    frame = np.array([(0, 0), space])
    offsets = choose_offsets(
        anchors, extents + 1, np.full(len(labels), 3.5), obstacles, frame
    )
    for label, offset in zip(labels, offsets.tolist(), strict=True):
        label.set_position(offset)
