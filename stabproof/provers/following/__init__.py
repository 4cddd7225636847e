"""Following one step of a paper: from all that is in force there, find the few premises that give it, and a proof.

obligations   what a worker is asked, and what it answers
peeling       what is left of a step once its sides' common parts are cancelled
parts         what a formula speaks of
relevance     which sets of premises are worth a try
narrowing     the proof of a step at the place where its sides differ
naming        a letter for each long term that a step only carries along
summing       a premise summed over the step's range
search        the tries, in order of cost, and the checks on a proof that is found
"""
