"""Reading LaTeX and Markdown: from files to steps, each with its role and what the text around it says.

    sources, roots      files, archives and editors' buffers; which file is the root
    tex, markdown       text -> a `manuscript`: the tokens that would be printed, each with its place in the source
    formulas            a formula -> chains of relations, and a tree without sorts for each side
    prose               tokens -> sentences, and what their words make of each formula
    model               symbols, scopes, statements and citations: what is in force at each relation
    notation            a sort for each symbol, trees -> terms, and terms back in the paper's notation

Nothing here decides a step: `checking.papers` does that. No TeX is run, and no file is written.
"""
