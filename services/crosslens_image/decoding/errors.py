class UnreadablePictureError(Exception):
    """The message completes a sentence that starts with the picture's name."""
