"""What each command does. Each returns its exit status, or raises `InputError`."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from pathlib import Path

from stabproof.checking import questions, wording
from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.results import Notice, Result, Run, Status
from stabproof.checking.settings import Settings
from stabproof.checking.workers import Pool
from stabproof.cli import messages, records
from stabproof.cli.console import Console
from stabproof.errors import InputError
from stabproof.terms.printing import to_text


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


def _prove(options: Namespace, checker: Checker, console: Console) -> Status:
    outcome = checker.decide(questions.read(options.claim, options.given).claim)
    if console.as_json:
        console.record(records.of_outcome(outcome))
    else:
        console.tell(messages.about_claim(outcome))
    return outcome.status


def _batch(options: Namespace, checker: Checker, console: Console) -> Status:
    from stabproof.cli.batch import read_batch

    if options.given:
        raise InputError("--given can't be used with --batch: each line has its own `given`")
    extras = Extras(repair=False)
    pending = [
        (line, line.claim if isinstance(line.claim, InputError) else checker.submit(line.claim, extras))
        for line in read_batch(options.batch)
    ][::-1]
    counts: Counter[str] = Counter()
    statuses = set()
    while pending:
        line, ticket = pending.pop()
        if isinstance(ticket, InputError):
            console.complain(ticket)
            record, status = records.of_error(ticket), Status.BAD_INPUT
        else:
            outcome = checker.settle(ticket)
            console.tell(messages.about_claim(outcome, line.place, "" if line.id is None else str(line.id)))
            record, status = records.of_outcome(outcome), outcome.status
        if console.as_json:
            console.record({"id": line.id, **record})
        counts[record["verdict"]] += 1
        statuses.add(status)
    console.say(messages.tally(counts, "claim") if counts else "nothing to check")
    return Status.worst(statuses)


def _best(options: Namespace, checker: Checker, console: Console) -> Status:
    found = questions.best(checker, questions.read(options.claim, options.given).claim, options.name)
    if console.as_json:
        ends = {
            name: None if end is None else str(end) for name, end in zip(("lower", "upper"), found.ends, strict=True)
        }
        console.record({**ends, "holds_at": found.holds_at, "monotone": found.monotone})
    for line in wording.enclosure(found):
        console.say(line)
    return found.status


def _derive(options: Namespace, checker: Checker, console: Console) -> Status:
    found = questions.derive(checker, questions.read(options.expression, options.given, is_claim=False))
    value = None if found.term is None else to_text(found.term)
    if console.as_json:
        console.record({**records.of_outcome(found), "value": value})
    else:
        console.tell(messages.about_claim(found, name=value or ""))
    return found.status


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


_COMMANDS = {"prove": _prove, "batch": _batch, "best": _best, "derive": _derive, "check": _check, "report": _report}
