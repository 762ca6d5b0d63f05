"""The checker: the only code that makes a `proved` verdict. It imports nothing from the search."""
