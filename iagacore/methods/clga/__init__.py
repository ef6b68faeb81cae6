"""The CLGA paper."""
