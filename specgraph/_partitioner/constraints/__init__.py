"""The constraints as the search represents them, and their feasibility."""
