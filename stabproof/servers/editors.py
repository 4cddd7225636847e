"""`stabproof server`: the language server. It checks unsaved buffers, each within the paper that includes it."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from stabproof import __version__
from stabproof.checking.folders import SUFFIXES
from stabproof.checking.settings import Settings
from stabproof.servers.diagnostics import Editor, Sheet, sheets
from stabproof.servers.rechecking import Checked, Rechecker
from stabproof.workers.pool import Pool


class Workspace:
    """The open files, and the latest that each root's run says of each file. Only the event loop touches it."""

    def __init__(self, server: LanguageServer, settings: Settings, pool: Pool) -> None:
        self._server = server
        self._uris: dict[Path, str] = {}  # as the editor spells them
        self._sheets: dict[Path, dict[Path, Sheet]] = {}
        self._served: dict[Path, set[Path]] = {}  # the files that each root's run read
        self._rechecker = Rechecker(settings, pool, lambda found: self._loop.call_soon_threadsafe(self._show, found))

    def changed(self, uri: str, saved: bool = False) -> None:
        if path := _path(uri):
            self._loop = asyncio.get_running_loop()
            self._uris[path] = uri
            self._rechecker.update(path, self._text(path), saved)

    def closed(self, uri: str) -> None:
        if (path := _path(uri)) and self._uris.pop(path, None):
            self._rechecker.update(path, None)
            for root in [root for root in self._sheets if not self._is_wanted(root)]:
                self._publish(set(self._sheets.pop(root)))

    def view(self, uri: str) -> tuple[Editor, Sheet]:
        path = _path(uri) or Path()
        found = [by_file[path] for by_file in self._sheets.values() if path in by_file]
        findings = {(each.place[:3], each.code): each for sheet in found for each in sheet.findings}
        editor = Editor(uri, self._text(path), self._server.workspace.position_codec)
        return editor, Sheet(list(findings.values()), [step for sheet in found for step in sheet.steps])

    def _text(self, path: Path) -> str | None:
        return self._server.workspace.get_text_document(self._uris[path]).source if path in self._uris else None

    def _is_wanted(self, root: Path) -> bool:
        return any(path == root or path.resolve() in self._served.get(root, ()) for path in self._uris)

    def _show(self, found: Checked) -> None:
        if any(self._text(path) != text for path, text in found.buffers.items()):
            return
        before, after = self._sheets.get(found.root, {}), sheets(found.run, found.root)
        if found.only:
            path = Path(found.only.name)
            patched = before.get(path, Sheet()).patched(after.get(path, Sheet()), found.only, found.buffers[path])
            self._sheets[found.root] = {**before, path: patched}
            self._publish({path})
            return
        self._sheets[found.root] = after
        read = self._served[found.root] = {file for review in found.run.reviews for file in review.files}
        # A file that was checked alone may be part of this paper by now.
        alone = [root for root in self._sheets if root != found.root and root.resolve() in read]
        stale = {path for root in alone for path in self._sheets.pop(root)}
        self._publish({found.root, *before, *after, *stale, *(path for path in self._uris if path.resolve() in read)})

    def _publish(self, paths: set[Path]) -> None:
        for path in sorted(paths):
            uri = self._uris.get(path, path.as_uri())
            editor, sheet = self.view(uri)
            version = self._server.workspace.get_text_document(uri).version if path in self._uris else None
            diagnostics = [editor.diagnostic(finding) for finding in sheet.findings]
            self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))


def _path(uri: str) -> Path | None:
    name = to_fs_path(uri)
    return Path(os.path.abspath(name)) if name and name.lower().endswith(SUFFIXES) else None


def serve(settings: Settings, pool: Pool) -> None:
    server = LanguageServer("stabproof", __version__)
    workspace = Workspace(server, settings, pool)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        workspace.changed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: lsp.DidChangeTextDocumentParams) -> None:
        workspace.changed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        workspace.changed(params.text_document.uri, saved=True)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        workspace.closed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    def actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        editor, sheet = workspace.view(params.text_document.uri)
        return list(editor.actions(sheet, params.range))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        editor, sheet = workspace.view(params.text_document.uri)
        return editor.hover(sheet, params.position)

    server.start_io()
