"""What each command does. Each returns its exit status, or raises `InputError`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.results import Notice, Result, Run, Status
from stabproof.checking.settings import Settings
from stabproof.cli import messages, questions, records
from stabproof.cli.console import Console
from stabproof.errors import InputError
from stabproof.workers.pool import Pool


def run(options: Namespace, settings: Settings, pool: Pool) -> Status:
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
    """Check the files, and tell of each result as it comes."""
    from stabproof.checking.files import check_paths

    def tell(finding: Result | InputError | Notice) -> None:
        if isinstance(finding, Result):
            for message in messages.about_result(finding, options.explain):
                console.tell(message)
        else:
            console.complain(finding)

    found = check_paths(checker, options.paths, options.macros or (), tell)
    for line in filter(None, (messages.wrong_places(found), messages.totals(found))):
        console.say(line)
    return found


def _check(options: Namespace, checker: Checker, console: Console) -> Status:
    found = _checked(options, checker, console)
    if console.as_json:
        console.record(records.of_run(found))
    return found.status


def _report(options: Namespace, checker: Checker, console: Console) -> Status:
    from stabproof.report.writing import require_possible, write_report

    out, kind = options.out or Path("reports"), options.format or "tex"
    require_possible(out, kind)
    found, written = _checked(options, checker, console), []
    try:
        if found.errors:
            console.say("no report was written, as it would lack what could not be read")
        else:
            written = write_report(found, out, kind, checker)
    except InputError as error:
        console.complain(error)
        found = Run(found.results, (error,), found.notices)
    for path in written:
        console.say(f"wrote {path}")
    if console.as_json:
        console.record({**records.of_run(found), "written": list(map(str, written))})
    return found.status


_COMMANDS = {**questions.COMMANDS, "check": _check, "report": _report}
