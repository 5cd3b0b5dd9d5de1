"""Runs in error-parity's own environment: a job a line on standard input, and an answer a line."""

import json
import sys
import time

import numpy as np
from error_parity import RelaxedThresholdOptimizer

DRAWS = 20  # it gives decisions and not their chances, so these are averaged

for line in sys.stdin:
    job = {name: np.array(value) for name, value in json.loads(line).items()}
    start = time.process_time()
    model = RelaxedThresholdOptimizer(
        predictor=lambda scores: scores,
        constraint=job["constraint"].item(),
        tolerance=job["delta"].item(),
    )
    model.fit(X=job["scores"], y=job["y"], group=job["s"])
    seconds = time.process_time() - start
    decisions = [model(job["new_scores"], group=job["new_s"]) for _ in range(DRAWS)]
    print(json.dumps([np.mean(decisions, axis=0).tolist(), seconds]), flush=True)
