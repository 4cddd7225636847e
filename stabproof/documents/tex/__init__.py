"""TeX to the tokens that it would print, each with its place in the source. No TeX is run.

    tokens                  text -> tokens
    meanings, arguments     what a command can mean; how a macro takes its arguments
    groups, printer         what is in force, and until when; what has been printed, and in which mode
    engine                  the loop that expands macros and obeys commands, within its limits
    quantities, finding     numbers and lengths; where a file is sought
    definitions, conditionals, programming, numbering, references, environments, files, options
                            the commands that the engine obeys, by subject
    known, packages/        the names that LaTeX and its packages define; their macros, written in TeX

Only what changes the meaning of the page is modelled. Any other command is printed as it is, for later stages to read.
"""
