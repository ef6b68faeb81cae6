"""Stubs of the compiled kernels, whose sources are under pyx/."""
