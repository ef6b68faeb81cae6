"""Memory, packed bits, and what a method is."""
