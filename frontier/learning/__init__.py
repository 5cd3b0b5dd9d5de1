"""The Blackwell strategy: the learner, its targets, its adversaries and simulations."""
