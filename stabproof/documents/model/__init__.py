"""One model of a paper, built in a forward pass: its symbols, facts, statements and blocks.

`building.model_of` makes it. `facts` and `paper` hold the types that every later stage asks.

    assertions, hypotheses, definitions, descriptions     enter what a clause says in the `ledger`
    scopes, introducing, lapsing                          how long each entry holds
    results, proofs                                       statements, and what their proofs are given
    contexts, citations                                   what bears on one step, worked out when it is asked for
"""
