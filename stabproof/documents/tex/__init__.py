"""TeX to tokens that keep their place in the source, with macros expanded."""
