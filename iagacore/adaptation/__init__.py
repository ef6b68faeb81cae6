"""The adaptive systems of the IAGA paper: performance records, RAS and OAS."""
