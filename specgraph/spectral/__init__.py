"""Spectra, and the published spectral clustering algorithms."""
