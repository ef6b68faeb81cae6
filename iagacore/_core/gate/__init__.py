"""The gate, and the engine that joins a method to it."""
