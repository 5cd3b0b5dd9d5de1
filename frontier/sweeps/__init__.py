"""Sweeps: the frontiers of many Qs, grids, Natures and levels."""
