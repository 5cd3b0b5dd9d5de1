"""Frontiers: solve, compare, check, evaluate, export and the cross-check."""
