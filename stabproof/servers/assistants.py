"""`stabproof mcp`: the MCP server. It keeps no cache, so it writes nothing, and it reads only its working folder."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from stabproof import __version__
from stabproof.checking.checker import Cancelled, Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.folders import require_checkable
from stabproof.checking.proofs import catalogue
from stabproof.checking.questions import asking
from stabproof.checking.questions.reading import read
from stabproof.checking.selecting import selection
from stabproof.checking.settings import Settings
from stabproof.errors import InputError
from stabproof.output import answers, records
from stabproof.output.records import Record
from stabproof.servers import digests
from stabproof.workers.pool import Pool

_LONGEST_CALL = 300  # seconds
_INSTRUCTIONS = (
    "Checks the inequalities of papers and proofs in a small kernel. Only `proved` is a proof: "
    "`unknown` and `assumed` are not, and nor is the lack of a finding."
)


class Tools:
    """Each public method is a tool, and its docstring is the description that the assistant sees."""

    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings, self._pool, self._folder = replace(settings, cache=False), pool, Path.cwd().resolve()

    def check(
        self, path: str = "draft.tex", text: str | None = None, only: Sequence[str] = (), seconds: float = 50
    ) -> Record:
        """Check a .tex, .md or .proof file, or `text` as if saved there. `only`: labels or FILE:FROM-TO."""
        return self._answer(
            seconds, lambda checker: digests.of_check(check_paths(checker, self._request(path, text, only)))
        )

    def explain(self, where: str, path: str = "draft.tex", text: str | None = None, seconds: float = 50) -> Record:
        """How steps were read, and what they rest on or need. `where`: a line of the file, FILE:LINE or a label."""
        only = [f"{path}:{where}" if where.replace("-", "").isdigit() else where]
        return self._answer(
            seconds, lambda checker: digests.of_steps(check_paths(checker, self._request(path, text, only)))
        )

    def prove(self, claim: str, given: Sequence[str] = (), latex: bool = False, seconds: float = 50) -> Record:
        """Prove a relation or refute it with a witness: claim "log(1 + x) <= x", given ["x > -1"]."""
        return self._answer(
            seconds, lambda checker: answers.proof_record(asking.prove(checker, read(claim, given, latex=latex)))
        )

    def derive(self, expression: str, given: Sequence[str] = (), latex: bool = False, seconds: float = 50) -> Record:
        """Find and prove the value of a sum, integral, inf or sup, or unroll the recurrence in `given`."""
        return self._answer(
            seconds,
            lambda checker: answers.value_record(asking.derive(checker, read(expression, given, False, latex))),
        )

    def search_lemmas(self, query: str) -> Record:
        """Search the lemmas and definitions that a .proof file can import and cite."""
        return digests.bounded({"results": [records.of_entry(entry) for entry in catalogue.search([query[:200]])]})

    def _request(self, name: str, text: str | None, only: Sequence[str]) -> Request:
        path = Path(name)
        if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self._folder):
            raise InputError(f"{name} lies outside the folder in which the server was started")
        if path.is_dir():
            raise InputError(f"{name} is a folder; name a file")
        require_checkable(path)
        buffers = {} if text is None else {path: text}
        return Request([path], only=[*map(selection, only)], root=self._folder, buffers=buffers, confined=True)

    def _answer(self, seconds: float, work: Callable[[Checker], Record]) -> Record:
        seconds = min(seconds, _LONGEST_CALL) if seconds > 0 else 0
        with Checker(self._settings, self._pool) as checker:
            timer = threading.Timer(seconds, checker.cancel)
            timer.daemon = True
            timer.start()
            try:
                return digests.bounded(work(checker))
            except Cancelled:
                return {
                    "verdict": "unknown",
                    "reason": f"no answer within {seconds:g} s; ask for less, or raise `seconds`",
                }
            except InputError as error:
                raise ToolError(str(error)[:1000]) from None
            finally:
                timer.cancel()


def serve(settings: Settings, pool: Pool) -> None:
    server = MCPServer("stabproof", version=__version__, instructions=_INSTRUCTIONS, log_level="ERROR")
    tools = Tools(settings, pool)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.check, tools.explain, tools.prove, tools.derive, tools.search_lemmas):
        server.add_tool(tool, annotations=hints)
    server.run()
