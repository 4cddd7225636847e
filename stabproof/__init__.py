"""A proof checker and derivation assistant for the inequalities in learning-theory papers."""
