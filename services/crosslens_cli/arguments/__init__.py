"""Reads what is given on the command line, and the files that it names."""
