"""What the learner and the corrector share: a lock, keys, groups and saving."""
