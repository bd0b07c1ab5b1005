"""What the services must agree on about words."""
