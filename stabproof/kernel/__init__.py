"""The trusted kernel. Only its rules make a `Theorem`, and only `verdicts` turns one into a verdict."""
