"""The post-processor: a model's scores, moved as little as a limit on the gap allows."""
