"""The commands, and the launcher that starts the services."""
