"""Columns become Q, the joint law of contexts and groups."""
