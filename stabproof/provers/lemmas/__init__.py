"""Using the lemmas of a library unasked: which bear on a goal, and at which values."""
