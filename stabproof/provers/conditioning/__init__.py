"""Expectations by their algebra: conditioning, independence, and what holds almost surely."""
