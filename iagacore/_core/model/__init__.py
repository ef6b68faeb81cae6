"""Learning a polynomial, and optimizing one among feasible strings."""
