"""Q, the joint law of contexts and groups, and the ways to get it from data."""
