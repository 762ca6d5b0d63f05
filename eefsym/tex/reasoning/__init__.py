"""From chains and comments to definitions, givens and claims."""
