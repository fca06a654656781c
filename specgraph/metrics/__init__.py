"""Cut and fairness scores, and reports."""
