"""Methods that prove upper bounds. Each has a twin of the same name in checker/bounds."""
