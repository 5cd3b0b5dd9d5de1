"""The corrector: it keeps a model's forecasts within a parity gap on every sequence."""
