"""Refinement: local search on one level, by simulated annealing."""
