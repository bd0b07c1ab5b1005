"""Folders, whose pictures and text files each become an item."""
