"""The `stabproof` command: arguments in; messages, JSON and an exit status out."""
