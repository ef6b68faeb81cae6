"""The IAGA paper: TGA, IAGA and IAGA+."""
