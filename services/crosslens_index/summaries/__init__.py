"""Counts the values of items' fields, and sorts items by one."""
