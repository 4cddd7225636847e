"""What the words of a paper make of its formulas. No other package sees words."""
