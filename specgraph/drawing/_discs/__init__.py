"""The layout that draws each cluster as a disc."""

from specgraph.drawing._discs.centers import Discs, arrange_discs
from specgraph.drawing._discs.nodes import arrange_nodes, build_spirals

__all__ = ["Discs", "arrange_discs", "arrange_nodes", "build_spirals"]
