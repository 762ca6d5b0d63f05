"""The text around the formulas: its outline, what it says of symbols, and its cues."""
