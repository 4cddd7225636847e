"""One model of a paper, built in a forward pass: its symbols, facts, statements and blocks.

`building.read_paper` makes it. `facts`, `paper` and `blocks` hold the types that every later stage asks.
"""
