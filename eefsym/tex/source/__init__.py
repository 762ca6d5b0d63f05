"""The source stage: from files, through tokens and macros, to the items of a document."""
