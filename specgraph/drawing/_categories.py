"""Clusters and groups as a figure shows them: named, ordered and coloured."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.colors import Colormap, is_color_like, to_rgb

from specgraph._inputs import Labelling, Nodes, read_partition
from specgraph._types import Floats, GraphLike, Ints, LabelsLike
from specgraph.drawing._legend import Entry, build_swatch
from specgraph.drawing._palette import get_cluster_colors, get_group_colors
from specgraph.drawing._text import (
    format_category,
    format_name,
    get_sort_key,
    parse_number,
)
from specgraph.errors import InvalidInput

# These two greys are visible on light and dark backgrounds.
UNASSIGNED_COLOR = (0.68, 0.68, 0.68)
_OTHER_COLOR = (0.45, 0.45, 0.45)
# Where groups must be merged, those below this fraction of the largest are among them.
_MIN_RELATIVE_SIZE = 0.02


class Categories(NamedTuple):
    """Each item's category in `codes`, and each category's label and RGB."""

    codes: Ints
    labels: list[str]
    colors: Floats
    order: Sequence[int] = ()  # The order in a legend, if not that of the codes.

    def build_entries(self, markers: Iterable[str] = ()) -> list[Entry]:
        """Return a legend entry for each category."""
        markers = [*markers, *"o" * len(self.labels)]
        return [
            Entry(self.labels[i], build_swatch(tuple(self.colors[i]), markers[i]), True)
            for i in self.order or range(len(self.labels))
        ]

    def append_sizes(self, sizes: Iterable[int] | None = None) -> Categories:
        """Return a copy whose labels end with the number of nodes."""
        sizes = np.bincount(self.codes).tolist() if sizes is None else sizes
        labels = [f"{x} ({size:,})" for x, size in zip(self.labels, sizes, strict=True)]
        return self._replace(labels=labels)


def read_clusters(
    G: GraphLike,
    nodes: Nodes,
    partition: LabelsLike,
    *,
    allow_partial: bool = False,
    argument: str = "partition",
) -> Labelling:
    """Read a partition to draw, and refuse a measurement given as one."""
    clusters = read_partition(
        G, nodes, partition, allow_partial=allow_partial, argument=argument
    )
    if clusters.is_measurement:
        raise InvalidInput(
            f"{argument} has {len(clusters.names):,} distinct fractional values, which "
            "are not clusters. Draw a number for each node with sg.draw_node_values."
        )
    return clusters


def categorize_clusters(clusters: Labelling, colors: Any = None) -> Categories:
    """Return the clusters in order, and then any unassigned nodes, in grey."""
    k = len(clusters.names)
    prefix = clusters.attribute or "cluster"
    labels = [format_category(name, prefix) for name in clusters.names]
    rgb = read_colors(colors, clusters.names, get_cluster_colors(k))
    order = list(range(k))
    if all(parse_number(name) is not None for name in clusters.names):
        order.sort(key=lambda index: get_sort_key(clusters.names[index]))
    if (clusters.codes >= 0).all():
        return Categories(clusters.codes, labels, rgb, order)
    codes = np.where(clusters.codes < 0, k, clusters.codes)
    rgb = np.vstack([rgb, UNASSIGNED_COLOR])
    return Categories(codes, [*labels, "unassigned"], rgb, [*order, k])


def categorize_groups(
    labellings: Sequence[Labelling], max_count: int, colors: Any = None
) -> Categories:
    """Return each node's combination of groups. See `sort_groups`."""
    combined = np.zeros(len(labellings[0].codes), np.int64)
    for each in labellings:
        keys = combined * (len(each.names) + 1) + each.codes + 1
        _, first_rows, combined, sizes = np.unique_all(keys)
    names = [
        tuple(x.names[x.codes[row]] if x.codes[row] >= 0 else None for x in labellings)
        for row in first_rows
    ]
    prefixes = [each.attribute or "group" for each in labellings]
    groups = sort_groups(names, sizes, prefixes, max_count, colors)
    return groups._replace(codes=groups.codes[combined])


def sort_groups(
    names: Sequence[tuple[Hashable, ...]],
    sizes: Ints,
    prefixes: Sequence[str],
    max_count: int,
    colors: Any = None,
    *,
    first_color: int = 0,
    other_names: Iterable[Hashable] = (),
) -> Categories:
    """Return the category of each group, whose name has a value for each attribute.

    Groups are sorted by name, and past `max_count` the smallest share one category.
    None is an unknown value. Colours go by size, so `max_count` changes none.
    """
    keys = [[(x is None, get_sort_key(x)) for x in name] for name in names]
    known = [index for index, name in enumerate(names) if set(name) != {None}]
    known.sort(key=lambda index: (-sizes[index], keys[index]))
    largest = known
    if len(known) > max_count:
        min_size = _MIN_RELATIVE_SIZE * sizes[known[0]]
        largest = [i for i in known[: max_count - 1] if sizes[i] >= min_size]
    shown = sorted(largest, key=keys.__getitem__)
    codes = np.full(len(names), -1)
    codes[known], codes[shown] = len(shown), range(len(shown))
    palette = get_group_colors(first_color + len(shown))[first_color:]
    rgb = read_colors(
        colors,
        [names[index] if len(prefixes) > 1 else names[index][0] for index in shown],
        palette[np.argsort(codes[largest])],
        [*other_names, *(name if len(name) > 1 else name[0] for name in names)],
    )
    labels = [
        ", ".join(map(_format_group, names[index], prefixes, strict=True))
        for index in shown
    ]
    if len(known) > len(shown):
        labels.append(f"{len(known) - len(shown):,} other groups")
        rgb = np.vstack([rgb, _OTHER_COLOR])
    if len(names) > len(known):
        codes[codes < 0] = len(labels)
        labels.append(
            _format_group(None, prefixes[0]) if len(prefixes) < 2 else "unknown"
        )
        rgb = np.vstack([rgb, UNASSIGNED_COLOR])
    return Categories(codes, labels, rgb)


def _format_group(name: Hashable, prefix: str) -> str:
    if name is None:
        return f"{format_name(prefix)} unknown"
    return format_category(name, prefix)


def read_colors(
    colors: Any,
    names: Sequence[Hashable],
    defaults: Floats,
    other_names: Iterable[Hashable] = (),
) -> Floats:
    """Return an RGB for each name, from a mapping, a sequence or a colormap."""
    if colors is None:
        return defaults
    count = len(names)
    if isinstance(colors, Colormap) or (
        isinstance(colors, str) and colors in colormaps
    ):
        colormap = colormaps.get_cmap(colors)
        is_qualitative = count <= colormap.N <= 20
        colors = colormap(
            np.arange(count) if is_qualitative else np.linspace(0, 1, count)
        )
    elif hasattr(colors, "items"):
        # A name takes precedence over a number that equals it.
        indices: dict[Any, int | None] = {index: index for index in range(count)}
        indices |= dict.fromkeys(other_names) | dict(
            zip(names, range(count), strict=True)
        )
        merged = list(defaults)
        for name, color in colors.items():
            if name not in indices:
                raise InvalidInput(
                    f"colors has the key {name!r}, which is not one of the {count} "
                    f"names, such as {list(names[:5])}."
                )
            if (index := indices[name]) is not None:
                merged[index] = color
        colors = merged
    elif isinstance(colors, str) or not isinstance(colors, Iterable):
        raise InvalidInput(
            "colors must be a mapping from name to colour, a sequence of colours or a "
            f"colormap, not {colors!r}."
        )
    colors = list(colors)[:count]
    if len(colors) < count:
        raise InvalidInput(f"colors has {len(colors)} colours, but {count} are needed.")
    for color in colors:
        if not is_color_like(color):
            raise InvalidInput(
                f"colors has {color!r}, which is not a matplotlib colour."
            )
    return np.reshape([to_rgb(color) for color in colors], (-1, 3))
