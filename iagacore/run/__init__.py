"""The optimizer, its one loop, and what it returns."""
