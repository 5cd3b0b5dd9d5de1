"""The frontiers' figures. Other subjects go on them as plain curves and marks."""
