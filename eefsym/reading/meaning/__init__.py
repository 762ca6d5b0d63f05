"""What the author means: names, operators, shapes, and at last the terms of a claim."""
