"""What a run's results look like on paper and in a browser.

`latex` typesets one term. `outline` arranges a run's results as an appendix, which `tex` and `page` fill their
templates from, and `writing` puts the files in place. Nothing is imported here, so that start-up stays quick.
"""
