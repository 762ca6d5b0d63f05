"""The checker's rules for polynomials. Each takes facts and hints, and returns a new fact.

A rule does not repeat the checks of the arithmetic, which raises `Misfit` where shapes do not fit.
A scalar multiplies a matrix of any shape, so each rule must also hold where a factor is a scalar.
"""
