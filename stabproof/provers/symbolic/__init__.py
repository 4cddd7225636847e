"""The bridge to SymPy. Importing this package imports SymPy, so import it inside the function that needs it.

Both directions walk trees; no text is ever parsed or evaluated. SymPy proposes and never decides: building one of its
expressions may lose definedness (`x/x`), and it negates a reversed sum where ours is 0.
"""

from stabproof.provers.symbolic.reading import assumptions_of, from_sympy
from stabproof.provers.symbolic.writing import to_sympy

__all__ = ["assumptions_of", "from_sympy", "to_sympy"]
