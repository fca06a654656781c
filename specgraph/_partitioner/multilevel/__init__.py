"""The drivers that combine coarsening, initial partitioning and refinement."""
