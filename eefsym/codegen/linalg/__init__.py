"""Linear algebra in the intermediate form. Each routine is written here once, for every target.

`entrywise` holds what is done to each entry alike, and `conditions` the tests that are built from
it. Products and factorisations are primitives. A target with a library calls that (`arrays`). For
the others they are written as loops (`products`, `factorisations`), which are printed as they
stand, or run on symbols where the sizes are fixed (`unroll`).
"""
