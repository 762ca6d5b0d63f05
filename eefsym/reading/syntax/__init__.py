"""What a formula looks like: an untyped tree that knows nothing of the rest of the document."""
