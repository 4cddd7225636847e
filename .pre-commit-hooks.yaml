- id: stabproof
  name: stabproof
  description: Check proof files. Fails unless every result is proved.
  language: python
  entry: stabproof check
  files: (?i)\.proof$
  require_serial: true
- id: stabproof-paper
  name: stabproof (paper)
  description: Check the displays of LaTeX files. Fails on a wrong step, and lets an unknown one pass.
  language: python
  entry: stabproof check --allow-unknown
  files: (?i)\.tex$
  require_serial: true
