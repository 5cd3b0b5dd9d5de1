"""The audit: where an existing model stands."""
