"""The command line: commands, options and their help."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from stabproof import __version__

_OVERVIEW = """\
examples:
  stabproof check paper.tex
  stabproof report paper.tex --format html
  stabproof prove "log(1 + x) <= x" --given "x > -1"
  stabproof report proofs/ --format pdf
  stabproof best "x - log(1 + x) <= c*x^2" --for c --given "x >= 0"
  stabproof derive "sum(k^2, k, 1, n)" --given "integer n" --given "n >= 0"

exit status:
  0  everything is proved, and every erratum is refuted
  1  something is refuted, undefined or vacuous, or an erratum is true; with --strict, also a warning
  2  bad input or usage
  3  there is a warning, something is unknown, assumed or unread, or nothing was checked"""

_COMMANDS = {
    "report": (
        "check, then write the appendix",
        "  stabproof report                      # the bundled derivations, into reports/\n"
        "  stabproof report proofs/ --format pdf --out build\n"
        "  stabproof report paper.tex --format html",
    ),
    "check": (
        "check papers (.tex, .md, .zip, .tar.gz) and .proof files, or folders of them",
        "  stabproof check paper.tex\n"
        "  stabproof check overleaf.zip --strict\n"
        "  stabproof check paper.tex --only lem:descent --explain\n"
        "  stabproof check proofs/ --watch",
    ),
    "prove": (
        "decide one claim, or each line of a JSON Lines file",
        '  stabproof prove "log(1 + x) <= x" --given "x > -1"\n'
        '  stabproof prove "inner(u, v) <= norm(u)*norm(v)" --given "vector u, v"\n'
        "  stabproof prove --batch claims.jsonl --json",
    ),
    "best": (
        "enclose the sharpest value of one constant",
        '  stabproof best "x - log(1 + x) <= c*x^2" --for c --given "x >= 0"\n'
        '  stabproof best "exp(x) <= 1 + 2*x" --for r --given "0 <= x <= r"',
    ),
    "derive": (
        "find and prove a closed form, an optimum, or the solution of a recurrence",
        '  stabproof derive "integral(exp(-a*x), x, 0, oo)" --given "a > 0"\n'
        '  stabproof derive "KL(Normal(u), Normal(v))" --given "vector u, v"',
    ),
    "solve": (
        "find and prove a condition on one variable under which a claim holds",
        '  stabproof solve "2*exp(-2*n*epsilon^2) <= delta" --for n --given "epsilon > 0, delta > 0"',
    ),
    "library": (
        "search the lemmas, definitions and axioms that a proof can cite",
        "  stabproof library projection\n  stabproof library strongly convex",
    ),
    "server": (
        "run a language server on standard input and output, for an editor",
        "  stabproof server",
    ),
    "mcp": (
        "run an MCP server on standard input and output, for an assistant; it reads only the working folder",
        "  stabproof mcp",
    ),
}
# No argument can hold a NUL, so one in front hides a formula's minus sign from argparse, and can be taken off again.
_SHIELD = "\0"


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Options that were not given are None, so that `[tool.stabproof]` can fill them."""
    parser = argparse.ArgumentParser(
        prog="stabproof",
        description="Check the inequalities of a paper, and write them up as a LaTeX appendix.",
        epilog=_OVERVIEW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"stabproof {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    parsers = {}
    for name, (job, examples) in _COMMANDS.items():
        parsers[name] = commands.add_parser(
            name,
            help=job,
            description=f"{job[0].upper()}{job[1:]}.",
            epilog=f"examples:\n{examples}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        _add_options(name, parsers[name])
    if not argv or argv[0] not in parsers:
        parser.parse_args(argv)
        parser.exit(2, parser.format_help())
    command, rest = argv[0], list(argv[1:])
    if command in ("check", "report"):
        options = (
            parsers[command].parse_intermixed_args(rest) if "--" not in rest else parsers[command].parse_args(rest)
        )
    else:
        options, extra = parsers[command].parse_known_args([_shielded(word) for word in rest])
        if extra:
            hint = "" if extra[0].startswith("--") else "; put each formula in quotes, and --given before a hypothesis"
            parsers[command].error(f"unrecognized arguments: {' '.join(map(_unshielded, extra))}{hint}")
    if command == "prove" and (options.claim is None) == (options.batch is None):
        parsers[command].error("give either a claim or --batch FILE")
    options.command = command
    return options


def _shielded(word: str) -> str:
    is_option = re.fullmatch(r"-h|--|--[a-z][a-z-]+(=.*)?", word, re.DOTALL)
    return word if is_option or not word.startswith("-") else _SHIELD + word


def _unshielded(word: str) -> str:
    return word.removeprefix(_SHIELD)


def _number(word: str) -> float:
    try:
        value = float(_unshielded(word))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{_unshielded(word)!r} is not a number") from None
    return int(value) if value.is_integer() else value


def _add_options(name: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(json=False, timeout=None, jobs=None, cache=None, allow_unknown=None)
    if name == "library":
        parser.add_argument("words", nargs="+", metavar="WORD", help="part of a name, a title or a statement")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")
    elif name in ("server", "mcp"):
        _add_budget_options(parser)
        parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # VS Code adds it
    else:
        (_add_file_options if name in ("check", "report") else _add_claim_options)(name, parser)
        _add_common_options(parser)


def _add_file_options(name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: the bundled derivations)")
    add("--macros", action="append", type=Path, metavar="FILE", help="LaTeX definitions for a fragment; repeatable")
    add("--explain", action="store_true", help="show every step, how it was read and which hypotheses it got")
    add("--all", action="store_true", help="show a line for every relation of a document, and the notes")
    add("--only", action="append", default=[], metavar="WHAT", help="FILE:FROM-TO, a label or a name; repeatable")
    add("--strict", action="store_true", default=None, help="exit with 1 on a warning")
    add("--root", type=Path, metavar="DIR", help="the folder in which a document may read (default: its project)")
    add("--github", action="store_true", help="annotate the findings for GitHub (the default in GitHub Actions)")
    if name == "check":
        add("--sarif", type=Path, metavar="FILE", help="also write the findings as SARIF 2.1.0")
        add("--watch", action="store_true", help="check again whenever a file changes")
    else:
        add("--out", type=Path, metavar="DIR", help="where to write (default: reports)")
        add("--format", choices=("tex", "pdf", "html"), help="what to write (default: tex)")
        add("--proofs", action="store_true", help="also print the proofs of library lemmas and of examples")


def _add_claim_options(name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if name == "derive":
        add("expression", type=_unshielded, metavar="EXPR", help="a sum, an inf, a term of a recurrence, …")
    else:
        add("claim", type=_unshielded, metavar="CLAIM", nargs="?" if name == "prove" else None, help="one relation")
    add("--given", action="append", default=[], type=_unshielded, metavar="H", help="a hypothesis; repeatable")
    if name == "prove":
        add("--batch", type=_unshielded, metavar="FILE", help="JSON Lines with id, claim and given; - for stdin")
    add("--latex", action="store_true", help="read and write the formulas as LaTeX")
    if name in ("best", "solve"):
        add("--for", dest="name", required=True, type=_unshielded, metavar="NAME", help="the variable to find")


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON alone on standard output")
    _add_budget_options(parser)
    add("--allow-unknown", action="store_true", default=None, help="exit with 0 in place of 3")
    add("--no-cache", dest="cache", action="store_false", default=None, help="neither read nor write the cache")


def _add_budget_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--timeout", type=_number, metavar="SECONDS", help="CPU time for each step (default: 10)")
    add("--jobs", type=_number, metavar="N", help="worker processes (default: one a core, at most 8)")
