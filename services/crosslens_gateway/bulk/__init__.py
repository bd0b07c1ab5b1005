"""The public bulk queue: Celery tasks in a Redis of their own."""
