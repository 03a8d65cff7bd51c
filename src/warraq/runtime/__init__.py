"""Running models fast on the hardware at hand."""
