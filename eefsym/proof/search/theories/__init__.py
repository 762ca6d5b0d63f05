"""One module per theory. Each reads a `State` and teaches it what follows."""
