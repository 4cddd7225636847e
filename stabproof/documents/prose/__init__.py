"""The words of a paper. Nothing outside this package looks at a word.

segments            a manuscript -> `events`: sentences, directives, and the bounds of environments
units               a sentence -> plain words, and one capital for each formula or reference
phrases, matching   the turns of phrase that are understood, as data, and finding them
clauses             a sentence -> its `readings`: the `moods` of its formulas, and the `describing` of its symbols
trust               what can be relied on when some words are not covered
titles, lists, afterthoughts    conditions that stand in a title, in the lead of a list, or after their formula
sentences           all of that for a whole manuscript
"""
