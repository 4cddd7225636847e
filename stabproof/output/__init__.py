"""Results in the forms that readers and programs take: compiler messages, JSON, SARIF and GitHub annotations."""
