"""What the document claims: which relations are steps, and what each may take as given."""
