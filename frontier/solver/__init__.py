"""Lower and upper bounds on the frontier, each with its evidence."""
