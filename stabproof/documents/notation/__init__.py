"""Trees of formulas as terms of the shared vocabulary, and terms in their paper's notation.

`sorts` solves each symbol's sort once. `setting`, `chance` and `sizes` settle what is particular to one step. `reader`
drives the `rules`, which have one file for each notation, and `steps` is the way in. `printing` is the way back.
"""

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.notation.facts import Rule
from stabproof.documents.notation.layout import node_latex, node_text
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.printing import latex, text
from stabproof.documents.notation.questions import read_latex, read_question, variable_named
from stabproof.documents.notation.reader import Granted, Read
from stabproof.documents.notation.steps import Notation, Reader
from stabproof.documents.notation.witnesses import witness_text, witness_values

__all__ = [
    "Granted",
    "Notation",
    "Read",
    "Reader",
    "Rule",
    "Unreadable",
    "latex",
    "name_text",
    "node_latex",
    "node_text",
    "read_latex",
    "read_question",
    "text",
    "variable_named",
    "witness_text",
    "witness_values",
]
