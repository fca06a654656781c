"""Community detection by modularity."""
