"""The Dash application, its shell and the command line."""
