"""What a cell holds: a text, a number, a date or pictures."""
