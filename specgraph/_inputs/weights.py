"""Convert edge attributes to validated floating-point weights."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np

from specgraph._inputs.columns import Column, convert_to_floats, get_element
from specgraph._types import Floats, NxGraph, Weight
from specgraph.errors import InvalidInput

# Returns the two nodes of the edge at an index, for errors and weight functions.
type EndpointGetter = Callable[[int], tuple[Any, Any]]


def read_weights(
    data: list[Any], get_endpoints: EndpointGetter, weight: Weight
) -> Floats:
    """Return the weights of the edges whose attribute dicts are `data`."""
    if callable(weight):
        values = [weight(*get_endpoints(edge), item) for edge, item in enumerate(data)]
    elif weight is None or not any(data):
        return np.ones(len(data))
    else:
        values = _get_attribute_values(data, weight)
    return convert_weights(values, get_endpoints)


def _get_attribute_values(data: list[Any], name: Hashable) -> list[Any]:
    """Return each edge's attribute, or 1 where it has none."""
    # Twice as fast if every edge has it. A defaultdict would insert a value.
    if type(data[0]) is dict:
        with suppress(KeyError):
            return list(map(itemgetter(name), data))
    return [item.get(name, 1) for item in data]


def convert_weights(values: Column, get_endpoints: EndpointGetter) -> Floats:
    """Return `values` as floats, and reject a negative or non-finite one."""
    weights = convert_to_floats(values)
    if weights.min(initial=0) >= 0 and weights.max(initial=0) < np.inf:
        return weights
    edge = int(np.argmax(~(weights >= 0) | np.isinf(weights)))
    value, advice = get_element(values, edge), "Correct it"
    if isinstance(value, str):
        advice = "It is text: convert the weights, as with pandas.to_numeric"
    raise InvalidInput(
        f"Edge {get_endpoints(edge)!r} has weight {value!r}, but weights must be "
        f"finite, non-negative numbers. {advice}, or pass weight=None to count each "
        "edge as 1."
    )


def check_weight_name(G: NxGraph, name: Weight) -> None:
    """Reject a misspelled name, which would silently give every edge weight 1."""
    if name is None or callable(name):
        return
    if not isinstance(name, Hashable) or isinstance(name, bool):
        raise InvalidInput(
            f"weight must be an attribute name, None or a function, not {name!r}."
        )
    if name == "weight":
        return
    attributes: dict[Any, Any] = {}
    has_edges = False
    for _, _, item in G.edges(data=True):
        if name in item:
            return
        attributes.update(item)
        has_edges = True
    if has_edges:
        advice = (
            f"The edges have {list(attributes)}; name one of those, or pass"
            if attributes
            else "The edges have no attributes; omit weight, or pass"
        )
        raise InvalidInput(f"No edge has the attribute {name!r}. {advice} weight=None.")


def check_total_weight(weights: Floats) -> None:
    """Reject weights so large that a sum of volumes would overflow."""
    with np.errstate(over="ignore"):
        if not np.isfinite(4 * weights.sum()):
            raise InvalidInput(
                "The weights add up to more than floating point holds. Divide them "
                "all by the same number."
            )
