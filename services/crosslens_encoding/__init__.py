"""Maps features to the vectors that a collection stores."""
