"""Claims as plain SymPy, their shapes, and the polynomials they are lowered to."""
