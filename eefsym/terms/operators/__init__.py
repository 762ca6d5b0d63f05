"""Each operator with its shape rule, domain, derivative, exact value and SymPy spelling."""
