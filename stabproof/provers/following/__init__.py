"""Following one step of a paper: from all that is in force there, find the few premises that give it, and a proof.

obligations   what a worker is asked, and what it answers
peeling       what is left of a step once its sides' common parts are cancelled
parts         what a formula speaks of
relevance     which sets of premises are worth a try
invariants    the signs that definitions and update rules give
signing       the sign of a term, without a solver
narrowing     the proof of a step at the place where its sides differ
events        the union bound
naming        one variable for a long random term that both sides share
calculating   a search that takes premises off the gap between the sides, with these moves:
  eliminating, dividing    the arithmetic of gaps and multipliers
  supplying, classical     the paper's premises, and the inequalities that go without saying
  sizes                    bounds among norms
  reshaping, lowering      other forms of a gap
  gathering                conjectures, term by term
search        the tries, in order of cost, and the checks on a proof that is found
"""
