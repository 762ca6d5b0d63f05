"""From one side of an equation to SymPy, under the declarations in force."""
