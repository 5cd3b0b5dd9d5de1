"""The closed forms of the frontier. The solver never reads them."""
