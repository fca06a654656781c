"""Exact neighbor search among the rows of a dense or sparse matrix."""
