"""The language server, driven by pygls's client over a real pipe."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

ROOT = Path(__file__).parents[2]
MAIN = r"""\documentclass{article}
\newcommand{\sq}[1]{\left(#1\right)^2}
\begin{document}
\input{part}
\end{document}
"""
TRUE = "Let $a, b > 0$. Then\n\\begin{equation}\n  \\sq{a + b} = a^2 + 2ab + b^2.\n\\end{equation}\n"
DOUBTFUL = "We get\n\\[\n  \\sum_{i=1}^n a_j \\le B_n.\n\\]\n"


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("test", "1")
        self.published, self.versions = asyncio.Queue(), {}

        @self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def keep(params):
            self.published.put_nowait(params)

    def type(self, path, text):
        uri = path.absolute().as_uri()
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            self.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "latex", 1, text)))
        else:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            self.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        return lsp.TextDocumentIdentifier(uri)

    async def diagnostics(self, document):
        while True:
            latest = await asyncio.wait_for(self.published.get(), 120)
            if (latest.uri, latest.version) == (document.uri, self.versions.get(document.uri)):
                return list(latest.diagnostics)

    async def edits(self, document, diagnostic):
        asked = lsp.CodeActionParams(document, diagnostic.range, lsp.CodeActionContext([diagnostic]))
        return {
            each.title: each.edit.changes[document.uri][0] for each in await self.text_document_code_action_async(asked)
        }


@asynccontextmanager
async def started():
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "stabproof", "server", env={**os.environ, "PYTHONPATH": str(ROOT)})
    await editor.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    editor.initialized(lsp.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()


def applied(text, edit):
    lines, start, end = text.split("\n"), edit.range.start, edit.range.end
    units = lines[start.line].encode("utf-16-le")
    before, after = units[: 2 * start.character], units[2 * end.character :]
    lines[start.line] = before.decode("utf-16-le") + edit.new_text + after.decode("utf-16-le")
    return "\n".join(lines)


def test_an_unsaved_slip_in_an_included_file_is_shown_explained_and_mended(write):
    write("main.tex", MAIN)
    part = write("part.tex", TRUE)

    async def session():
        async with started() as editor:
            document = editor.type(part, TRUE)
            assert await editor.diagnostics(document) == []
            hover = await editor.text_document_hover_async(lsp.HoverParams(document, lsp.Position(2, 5)))
            assert hover.contents.kind == "plaintext"
            assert hover.contents.value.startswith("proved") and "read as (a + b)^2" in hover.contents.value

            slip = TRUE.replace("2ab", "3ab").replace("\\begin{equation}\n", "😀 \\begin{equation}")
            editor.type(part, TRUE.replace("2ab", "ab"))  # stale at once
            editor.type(part, slip)
            (found,) = await editor.diagnostics(document)
            assert found.range.start == lsp.Position(1, slip.split("\n")[1].index("=") + 1)  # the face counts twice
            mended = applied(slip, (await editor.edits(document, found))["stabproof: replace `3` with `2`"])
            assert mended == slip.replace("3ab", "2ab")
            editor.type(part, mended)
            assert await editor.diagnostics(document) == []

    asyncio.run(session())
    assert part.read_text() == TRUE


def test_a_warning_can_be_accepted_in_a_file_that_was_never_saved(write):
    async def session():
        async with started() as editor:
            document = editor.type(Path("new.tex"), DOUBTFUL)
            (found,) = await editor.diagnostics(document)
            assert (found.code, found.severity) == ("unused-index", lsp.DiagnosticSeverity.Warning)
            accepted = applied(DOUBTFUL, (await editor.edits(document, found))["stabproof: accept it as it is"])
            assert accepted == DOUBTFUL.replace("\\[", "% stabproof: accept\n\\[")
            editor.type(Path("new.tex"), accepted)
            assert await editor.diagnostics(document) == []

    asyncio.run(session())


def test_a_proof_file_shows_its_bad_input_and_its_false_steps(write):
    path = write("a.proof", "lemma fine\n  show x^2 >= 0\n")

    async def session():
        async with started() as editor:
            for text, code in (("x^2 >=", "bad-input"), ("x^2 >= x", "false-step")):
                document = editor.type(path, f"lemma fine\n  show {text}\n")
                assert [(each.code, each.range.start.line) for each in await editor.diagnostics(document)] == [
                    (code, 1)
                ]
            editor.text_document_did_close(lsp.DidCloseTextDocumentParams(document))
            editor.versions.clear()
            assert await editor.diagnostics(document) == []

    asyncio.run(session())
