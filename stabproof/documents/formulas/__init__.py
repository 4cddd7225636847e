"""The tokens of a formula to a tree that has no sorts yet."""
