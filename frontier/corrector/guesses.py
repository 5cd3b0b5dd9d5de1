"""The caller's chances of a group, held against the groups that then arrive.

Prices on wrong chances would move the wrong people, and would keep rising. So for each group, the
error e = membership − p of its chance p is regressed on p and the suggestion f, and the fit is
added to p. A ridge keeps the fit near 0 until there is evidence. No outcome enters.
"""

import numpy as np

from frontier.base.compiled import kernel

TRUST = 20.0  # rounds' worth of belief that the chances are right on average
RIDGE = 2.0  # added to the sums of squares of p and f, about their means


@kernel
def checked_chance(group: np.record, p: float, f: float) -> float:
    if group.guesses < 1.0:
        return p
    mean_p, mean_f = group.p / group.guesses, group.f / group.guesses
    pp, ff = group.pp - group.p * mean_p + RIDGE, group.ff - group.f * mean_f + RIDGE
    pf = group.pf - group.p * mean_f
    ep, ef = group.ep - group.e * mean_p, group.ef - group.e * mean_f
    determinant = pp * ff - pf * pf
    slope_p, slope_f = (ff * ep - pf * ef) / determinant, (pp * ef - pf * ep) / determinant
    fit = group.e / (group.guesses + TRUST) + slope_p * (p - mean_p) + slope_f * (f - mean_f)
    return min(max(p + fit, 0.0), 1.0)


@kernel
def learn_guess(group: np.record, p: float, f: float, member: float, weight: float) -> None:
    e = member - p
    group.guesses += weight
    group.p += weight * p
    group.f += weight * f
    group.e += weight * e
    group.pp += weight * p * p
    group.pf += weight * p * f
    group.ff += weight * f * f
    group.ep += weight * e * p
    group.ef += weight * e * f
