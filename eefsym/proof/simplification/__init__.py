"""Short forms: candidates from the prover's normal forms, each confirmed by the checker."""
