"""Compiled objectives."""
