"""What users call: solve, compare, check, simulate, audit and the cross-check."""
