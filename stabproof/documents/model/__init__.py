"""One model of a paper, built in a forward pass: its symbols, facts, statements and blocks.

`building.model_of` makes it. `facts` and `paper` hold the types that every later stage asks. The pass enters what each
sentence says (`hypotheses`, `assertions`) in nested `scopes`; `contexts` and `citations` tell what bears on a step.
"""
