"""An interior-point method for the response LP, whose steps solve systems only as large as λ.

`method` runs the steps: `annealing` finds rough prices, and `finishing` makes them and the policy
exact. Nothing here is trusted: `best_reply` works out both bounds again from what it proposes.
"""
