"""How close two numbers must be to count as one."""

NOISE = 1e-9  # claims hold to this, so 0.7499999999999 is shown as 0.75
EXACT = 1e-6  # bounds this close are one value
