"""Searches on a sum of parts."""
