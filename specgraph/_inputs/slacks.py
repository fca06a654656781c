"""Read the slack of the group bounds, which each attribute may have for itself."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from specgraph._inputs.labels import Labelling
from specgraph._inputs.options import read_fraction
from specgraph._types import Slack
from specgraph.errors import InvalidInput


def read_slacks(slack: Slack, labellings: Sequence[Labelling]) -> tuple[Fraction, ...]:
    """Return the slack of each of the `labellings`."""
    if not isinstance(slack, Mapping):
        return (read_fraction("slack", slack),) * len(labellings)
    names = [x.attribute for x in labellings if x.attribute is not None]
    if set(slack) != set(names) or len(names) < len(labellings):
        raise InvalidInput(
            f"slack has the keys {list(slack)}, but groups names the attributes "
            f"{names}. Give each of those a slack, or pass one number."
        )
    return tuple(read_fraction(f"slack[{name!r}]", slack[name]) for name in names)
