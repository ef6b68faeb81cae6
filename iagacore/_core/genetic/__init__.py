"""The kernels of TGA, IAGA and IAGA+."""
