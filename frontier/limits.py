"""The largest inputs that frontier accepts. Larger ones are refused before any allocation."""

MAX_GROUPS = 200
MAX_ACTIONS = 10_001
MAX_CONTEXTS = 10_000_000
MAX_CELLS = 50_000_000  # contexts × groups
MAX_SWEEP = 20_000_000_000  # contexts × groups × actions
MAX_TABLE = 50_000_000  # entries of a criterion's payoff table
MAX_LEVELS = 10_000
MAX_RUNS = 10_000
MAX_ROUNDS = 10**13
