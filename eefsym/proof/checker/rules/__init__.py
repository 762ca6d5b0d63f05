"""The checker's rules for polynomials. Each takes facts and hints, and returns a new fact."""
