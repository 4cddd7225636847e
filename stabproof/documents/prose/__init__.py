"""The words of a paper. Nothing outside this package looks at a word.

`segments` cuts a manuscript into sentences and environments. `units` spells a sentence as words and formulas, and
`clauses` reads it by the list of understood `phrases`. A sentence that they don't cover from end to end is not trusted.
"""
