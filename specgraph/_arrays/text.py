"""Make the caller's text safe to display."""

import re

# Line breaks, terminal controls and bidirectional overrides would corrupt a table;
# most controls, surrogates, U+FFFE and U+FFFF are invalid in XML. Joiners and
# non-breaking spaces are not printable to `str`, but ordinary names contain them.
_UNSAFE_CHARACTER = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def escape_text(text: str) -> str:
    """Replace each control character with its Python escape sequence."""
    return _UNSAFE_CHARACTER.sub(lambda match: repr(match[0])[1:-1], text)
