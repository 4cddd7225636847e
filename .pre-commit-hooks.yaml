- id: stabproof
  name: stabproof
  description: Check proof files. Fails unless every result is proved.
  language: python
  entry: stabproof check
  files: (?i)\.proof$
  require_serial: true
- id: stabproof-paper
  name: stabproof (paper)
  description: Check LaTeX files, each within its paper. Fails on an error or a warning, and lets an unknown step pass.
  language: python
  entry: stabproof check --allow-unknown --strict
  files: (?i)\.tex$
  require_serial: true
