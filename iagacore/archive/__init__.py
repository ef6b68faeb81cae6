"""Evaluations as plain rows, and the journal that keeps them on disk."""
