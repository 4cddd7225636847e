"""What each command does. Each returns its exit status, or raises `InputError`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.results import Notice, Result, Run, Status
from stabproof.checking.settings import Settings
from stabproof.cli import questions
from stabproof.cli.console import Console
from stabproof.errors import InputError
from stabproof.output import messages, records, reviews, sarif, totals
from stabproof.workers.pool import Pool


def run(options: Namespace, settings: Settings, pool: Pool) -> Status:
    if options.command in ("server", "mcp"):
        return _serve(options.command, settings, pool)
    console = Console(options.json, getattr(options, "github", False))
    command = _COMMANDS["batch" if getattr(options, "batch", None) is not None else options.command]

    def once() -> Status:
        with Checker(settings, pool) as checker, console.progress(pool):
            return command(options, checker, console)

    if getattr(options, "watch", False):
        from stabproof.cli.watching import watch

        watch(options, once)
    return once()


def refuse(options: Namespace, error: InputError) -> Status:
    console = Console(options.json)
    console.complain(error)
    if options.json:
        of_files = options.command in ("check", "report")
        console.record(records.of_run(Run(errors=(error,))) if of_files else records.of_error(error))
    return Status.BAD_INPUT


def _checked(options: Namespace, checker: Checker, console: Console) -> Run:
    """Check the files. The blocks of proof files are told as they come, and a document's findings at the end."""
    from stabproof.checking.files import Event, Request, check_paths
    from stabproof.checking.selecting import selection

    every_step = options.all or options.explain

    def tell(event: Event) -> None:
        if isinstance(event, InputError | Notice):
            console.complain(event)
        elif isinstance(event, Result) and (every_step or not event.in_document):
            for message in messages.about_result(event, options.explain):
                console.tell(message)

    only = [selection(text) for text in options.only]
    request = Request(options.paths, options.macros or (), only, options.root, bool(options.strict))
    found = check_paths(checker, request, tell)
    of_documents = {id(finding) for review in found.reviews for finding in review.findings}
    for finding, message in reviews.about_findings(found, notes=every_step):
        if id(finding) in of_documents:
            console.tell(message)
        if finding.severity != "note":
            console.annotate(message)
    for message in (message for review in found.reviews for message in reviews.about_coverage(review)):
        console.tell(message)
    for line in totals.closing_lines(found):
        console.say(line)
    return found


def _check(options: Namespace, checker: Checker, console: Console) -> Status:
    if options.sarif:
        sarif.require_replaceable(options.sarif)
    found = _checked(options, checker, console)
    if options.sarif:
        sarif.write(found, options.sarif)
    if console.as_json:
        console.record(records.of_run(found))
    return found.status


def _report(options: Namespace, checker: Checker, console: Console) -> Status:
    from stabproof.report.writing import require_possible, write_report

    out, kind = options.out or Path("reports"), options.format or "tex"
    require_possible(out, kind)
    checker.argues = "all" if options.proofs or kind == "html" else "own"
    found, written = _checked(options, checker, console), []
    try:
        if found.errors:
            console.say("no report was written, as it would lack what could not be read")
        elif found.is_empty:
            console.say("no report was written, as it would hold nothing")
        else:
            written = write_report(found, out, kind, checker, options.proofs)
    except InputError as error:
        console.complain(error)
        found = replace(found, errors=(error,))
    for path in written:
        console.say(f"wrote {path}")
    if console.as_json:
        console.record({**records.of_run(found), "written": list(map(str, written))})
    return found.status


def _library(options: Namespace, _: Checker, console: Console) -> Status:
    from stabproof.checking.proofs.catalogue import search

    found = search(options.words)
    if console.as_json:
        console.record({"schema": records.SCHEMA, "results": [records.of_entry(entry) for entry in found]})
    for entry in found:
        for line in (f"import {entry.home}" if entry.home else "built in", *entry.statement.splitlines(), ""):
            console.say(line)
    console.say(f"{totals.counted(len(found), 'result')} for `{' '.join(options.words)}`")
    return Status.FINE if found else Status.OPEN


def _serve(command: str, settings: Settings, pool: Pool) -> Status:
    if command == "server":
        from stabproof.servers.editors import serve
    elif find_spec("mcp"):
        from stabproof.servers.assistants import serve
    else:
        raise InputError('`stabproof mcp` needs the extra `mcp`: pip install "stabproof[mcp]"')
    serve(settings, pool)
    return Status.FINE


_COMMANDS = {**questions.COMMANDS, "check": _check, "report": _report, "library": _library}
