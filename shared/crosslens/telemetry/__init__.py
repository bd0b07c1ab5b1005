"""Request ids, logs, metrics and traces. Nothing leaves the process unless that is configured."""
