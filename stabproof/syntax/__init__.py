"""The readers of expressions and of `.proof` files. Input is parsed, never executed.

source ─► tokens ─► grammar ─► elaboration ─► claims          one claim and its hypotheses
                └─► outline ─► proofs ─► files ─► blocks      a `.proof` file
"""
