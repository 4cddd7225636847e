"""Between the readers and the user: imports, order, workers, the cache, and results."""
