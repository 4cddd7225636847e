"""Where the derivations that come with the program lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the derivations inside the package; in a clone they lie beside it.
BUNDLED = _PACKAGE / "derivations" if (_PACKAGE / "derivations").is_dir() else _PACKAGE.parent / "derivations"
