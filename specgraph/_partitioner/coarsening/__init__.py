"""Coarsening: the hierarchy of contracted graphs."""
