"""Trees of formulas as terms, and terms in their paper's notation."""
