"""The scorers of both VLSP campaigns, and what `khenche evaluate` adds to them."""
