"""The immutable term tree, its sorts, substitution, definedness conditions and printing.

Every term has a value: `1/0` is 0, and `log(-1)` is some real number of which nothing is known.
What an author writes is partial, so `definedness` turns it into a formula that also says that each subterm has a value.
"""
