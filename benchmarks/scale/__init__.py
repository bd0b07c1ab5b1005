"""The embedded product at a million items, and under many clients."""
