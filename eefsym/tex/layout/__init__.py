"""From the tokens of a display to its chains of equations, as they are typeset."""
