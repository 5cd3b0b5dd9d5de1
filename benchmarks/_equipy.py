"""Runs in EquiPy's own environment: a job a line on standard input, and an answer a line."""

import json
import sys
import time

import numpy as np
import pandas as pd
from equipy.fairness import FairWasserstein

for line in sys.stdin:
    job = {name: np.array(value) for name, value in json.loads(line).items()}
    start, model = time.process_time(), FairWasserstein()
    model.fit(job["scores"], pd.DataFrame({"group": job["s"]}))
    fair = model.transform(job["new_scores"], pd.DataFrame({"group": job["new_s"]}))
    print(json.dumps([fair.tolist(), time.process_time() - start]), flush=True)
