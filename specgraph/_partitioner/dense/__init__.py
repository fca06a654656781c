"""The search on small graphs, which must not wait for Numba.

NumPy evaluates every move of dozens of partitions in the time that the interpreter
takes to evaluate a few, so these graphs get many short searches side by side.
"""
