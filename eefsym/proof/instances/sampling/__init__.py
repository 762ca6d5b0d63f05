"""Propose points that meet a claim's givens. Nothing here is trusted."""
