"""Saved results of every subject: load, verify and plot."""
