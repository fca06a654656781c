"""Initial partitioning: first labels for refinement to improve."""
