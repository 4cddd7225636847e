"""A reviewed paper as one HTML file that needs nothing else.

mathml      a formula's tokens as MathML
displays    a display cut into rows, and at its relation signs
marks       what each relation's mark says, and which finding stands at it
graph       the results, and which of them a finding puts at risk
rendering   the page
"""
