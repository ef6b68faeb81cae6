"""A Gaussian process on the archive, for small budgets."""
