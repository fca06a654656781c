"""The partitioning functions and the fairness trade-off."""
