"""Single questions: `prove`, `best`, `derive` and `solve`."""
