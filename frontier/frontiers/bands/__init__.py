"""Confidence bands: from a sample's frontier to the population's. docs/frontiers.md has the method.

Both ends of a frontier have evidence that is valid under any law. So the evidence is chosen on one
half of the rows and priced on the other, where it has fitted no noise.
"""
