"""Files and arrays become columns."""
