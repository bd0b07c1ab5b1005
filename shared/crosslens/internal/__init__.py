"""What only the services use."""
