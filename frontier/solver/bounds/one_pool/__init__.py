"""Bounds for an unaware Nature and many groups. docs/proofs.md has the proofs.

Throughout, `laws` is w_s(x) = Q^s(x) as (contexts, groups), and the bound is on Σ_s c_s·(the
calibration error of group s), for weights c_s.
"""
