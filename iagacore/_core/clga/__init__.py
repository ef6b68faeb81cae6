"""The kernels of the CLGA."""
