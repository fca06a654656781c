"""Render results as tables: plain text in `repr`, and HTML in a notebook."""

import html
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.text import escape_text

# Longer or wider tables are truncated for display; the result holds all the data.
MAX_DISPLAYED_ROWS = 100
MAX_DISPLAYED_COLUMNS = 20

type Columns = Mapping[Any, Sequence[Any] | np.ndarray[Any, Any]]
type CellFormatter = Callable[[Any], str]


class Table(NamedTuple):
    """A caption, and rows of unescaped cells of which the first is the header."""

    caption: str
    rows: Sequence[Sequence[str]] = ()


class Tabulated(ABC):
    """A result that is displayed as a list of tables."""

    @abstractmethod
    def _build_tables(self) -> list[Table]: ...

    def __repr__(self) -> str:
        return "\n\n".join(map(_render_text, self._build_tables()))

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading "$" in a name as mathematics.
        body = "".join(map(_render_html, self._build_tables()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def build_table(
    caption: str,
    columns: Columns,
    formatters: Mapping[Any, CellFormatter] = frozendict(),
) -> Table:
    """Format the displayed part of equal-length `columns`, headed by their keys.

    A column without an entry in `formatters` uses `format_cell`.
    """
    names = list(columns)[:MAX_DISPLAYED_COLUMNS]
    row_count = len(columns[names[0]])
    if row_count > MAX_DISPLAYED_ROWS:
        caption += f" (the first {MAX_DISPLAYED_ROWS} of {row_count} rows)"
    if len(columns) > len(names):
        caption += f" (the first {len(names)} of {len(columns)} columns)"
    cells = [
        map(formatters.get(name, format_cell), columns[name][:MAX_DISPLAYED_ROWS])
        for name in names
    ]
    return Table(caption, [list(map(str, names)), *zip(*cells, strict=True)])


def format_cell(value: object) -> str:
    """Format a float to 4 significant digits or as an integer, and None as blank."""
    if isinstance(value, float | np.floating):
        # 9999.5 is the least value that ".4g" prints with a positive exponent.
        return f"{value:.0f}" if 9999.5 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    return "" if value is None else format_label(value)


def format_label(label: object) -> str:
    """Format a node, cluster or group; quote it if it is empty or padded by spaces."""
    text = str(label)
    return text if text and text == text.strip() else repr(text)


def _render_text(table: Table) -> str:
    rows = [list(map(escape_text, row)) for row in table.rows]
    widths = [max(map(_measure_width, column)) for column in zip(*rows, strict=True)]
    lines = ("  " + "  ".join(map(_pad_cell, row, widths, strict=True)) for row in rows)
    return "\n".join([escape_text(table.caption), *map(str.rstrip, lines)])


def _pad_cell(text: str, width: int) -> str:
    return text + " " * (width - _measure_width(text))


def _measure_width(text: str) -> int:
    """Count terminal columns: 2 for a wide character, 0 for a combining one."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if not unicodedata.combining(character)
    )


def _render_html(table: Table) -> str:
    rows = "".join(
        f"<tr>{_render_elements('td' if index else 'th', row)}</tr>"
        for index, row in enumerate(table.rows)
    )
    return _render_elements("p", [table.caption]) + (rows and f"<table>{rows}</table>")


def _render_elements(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(escape_text(t))}</{tag}>" for t in texts)
