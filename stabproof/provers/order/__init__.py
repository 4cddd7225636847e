"""One engine for signs and one for monotone contexts, each with a rule for each operator."""
