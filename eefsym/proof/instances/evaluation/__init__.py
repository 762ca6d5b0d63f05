"""The value of a goal at one instance, in exact and interval arithmetic.

This half is trusted: every counterexample and every witness is confirmed here. It does no search.
"""
