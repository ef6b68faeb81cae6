"""Learning the objective as a polynomial, and optimizing that for free."""
