"""Speed and scale. From the project's root: python -m benchmarks [NAME ...]"""
