"""From fused scores to one ordered list, and its pages."""
