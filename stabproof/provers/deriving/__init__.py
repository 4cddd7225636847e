"""The searches behind `derive`, `solve` and the exact part of `best`. SymPy proposes; the kernel proves each answer."""
