"""The search for proofs. Nothing here is trusted: the checker replays whatever it finds."""
