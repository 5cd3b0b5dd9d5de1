"""The largest inputs that frontier accepts. Larger ones are refused before any allocation."""

MAX_GROUPS = 200
MAX_ATOMS = 4_096  # combinations of overlapping groups that occur
MAX_ACTIONS = 10_001
MAX_CONTEXTS = 10_000_000
MAX_LEARNED_CONTEXTS = 10_000
MAX_CELLS = 50_000_000  # contexts × groups
MAX_SWEEP = 20_000_000_000  # contexts × groups × actions
MAX_TABLE = 50_000_000  # entries of a criterion's payoff table
MAX_CALLS = 20_000_000  # calls to a custom reward or payoff
MIN_PAYOFF, MAX_PAYOFF = 1e-5, 1e5  # their largest value in size; tolerances are absolute
MAX_EXPORT = 10_000_000  # coefficients of an exported LP
MAX_OUTCOMES = 1_000
MAX_LEVELS = 1_001
MAX_EVIDENCE = 12 * 10**9  # bytes of one result's policies and strategies
MAX_SETTINGS = 10_000  # of a sweep
MAX_REPLAY = 100_000_000
MAX_RUNS = 10_000
MAX_ROUNDS = 10**13
