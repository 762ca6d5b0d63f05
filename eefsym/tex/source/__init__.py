"""From files to displayed mathematics: tokens, macros and included files."""
