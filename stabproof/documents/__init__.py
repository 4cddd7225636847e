"""Reading LaTeX and Markdown: from files to steps, each with its role and what the text around it says.

    tokens, markdown, macros    text -> tokens that keep their place in the source, with macros expanded
    outline                     tokens -> sentences, displays and directives, each in its scope
    cleaning, brackets, rows    a display -> chains of relations, side conditions and remarks
    nodes, parser, operators    one side of a relation -> a tree that has no sorts yet; also `conditions`, `ellipsis`
    census, usage, classes      what the whole document tells of each symbol
    sentences, caveats          what the words make of each formula
    facts, paper, surroundings  roles; hypotheses; which of them are in force at a step
    symbols, kinds              one sort for each symbol of a step
    meaning, binding, arrays    trees -> terms

Nothing here decides a step: `checking.papers` does that. No TeX is run, and no file is written.
"""
