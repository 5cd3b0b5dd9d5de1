"""The report: frontiers, cross-checks and runs, as a folder with one page."""
