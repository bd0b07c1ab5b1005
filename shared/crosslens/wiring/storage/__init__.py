"""The bytes that services share."""
