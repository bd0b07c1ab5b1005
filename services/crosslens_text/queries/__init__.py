"""What a query's text asks for."""
