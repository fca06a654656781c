"""Matrices, components, similarity graphs and generators."""
