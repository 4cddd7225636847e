"""The built-in words that are only definitions: no rule and no axiom of the kernel knows them.

Each module has one subject's `Definition`s, and a function for each word that picks the right one for its arguments.
A definition's name is the pattern by which its calls are printed, so no user's name is the same.
"""
