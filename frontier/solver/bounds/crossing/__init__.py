"""The crossing bound: group-calibration against parity, for an aware Nature and many groups.

docs/proofs.md has the proofs. Read `cases` and `charges` for what is proved, `tree` and
`search` for how it is found, `natures` for the lower bounds that it leads to, and `method` for its
place in a solve.
"""
