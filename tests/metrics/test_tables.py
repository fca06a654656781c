"""Tables keep the caller's text as text."""

from specgraph.metrics._tables import Tabulated, build_table


class Example(Tabulated):
    def __init__(self, caption, columns):
        self.table = build_table(caption, columns)

    def _build_tables(self):
        return [self.table]


def test_control_characters_are_escaped():
    table = Example("x\ny", {"na\tme": ["a\nb", "\x1b[0m", "a\u2028b"], "n": [1, 2, 3]})
    assert repr(table).splitlines() == [
        r"x\ny",
        r"  na\tme    n",
        r"  a\nb      1",
        r"  \x1b[0m   2",
        r"  a\u2028b  3",
    ]


def test_markup_is_escaped():
    markup = Example("<i>", {"<b>": ["<script>&\x0b1"]})._repr_html_()
    assert "<p>&lt;i&gt;</p>" in markup
    assert "<th>&lt;b&gt;</th>" in markup
    assert r"<td>&lt;script&gt;&amp;\x0b1</td>" in markup


def test_wide_characters_keep_columns_aligned():
    lines = repr(Example("", {"a": ["東京", "e\u0301"], "b": [1, 2]})).splitlines()
    assert lines[1:] == ["  a     b", "  東京  1", "  e\u0301     2"]


def test_numbers_and_blank_labels_are_readable():
    lines = repr(Example("", {"a": [1 / 3, 123456.7, None, "", " x"]})).splitlines()
    assert [line.strip() for line in lines[2:]] == [
        "0.3333",
        "123457",
        "",
        "''",
        "' x'",
    ]


def test_large_tables_are_truncated():
    lines = repr(Example("t", dict.fromkeys(range(30), range(500)))).splitlines()
    assert lines[0] == "t (the first 100 of 500 rows) (the first 20 of 30 columns)"
    assert len(lines) == 102


def test_joiners_and_non_breaking_spaces_are_kept():
    assert "a\u200cb\xa0c" in repr(Example("", {"a": ["a\u200cb\xa0c"]}))
